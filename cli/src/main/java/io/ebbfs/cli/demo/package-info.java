/** A drain from start to end, on a cluster that is thrown away afterwards. */
@NullMarked
package io.ebbfs.cli.demo;

import org.jspecify.annotations.NullMarked;
