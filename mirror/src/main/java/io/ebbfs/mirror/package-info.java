/** Ships the versions of buckets to other clusters. */
@NullMarked
package io.ebbfs.mirror;

import org.jspecify.annotations.NullMarked;
