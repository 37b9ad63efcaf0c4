/** What a drain would do, and how long it would take. Nothing here changes the cluster. */
@NullMarked
package io.ebbfs.namenode.forecast;

import org.jspecify.annotations.NullMarked;
