/** The values that every part of Ebb shares: ids, paths, checksums and errors. */
@NullMarked
package io.ebbfs.common;

import org.jspecify.annotations.NullMarked;
