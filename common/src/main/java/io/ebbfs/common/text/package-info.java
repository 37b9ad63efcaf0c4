/** Text that people write and read. */
@NullMarked
package io.ebbfs.common.text;

import org.jspecify.annotations.NullMarked;
