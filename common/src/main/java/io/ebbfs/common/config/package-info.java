/** Settings, and the file that they are read from. */
@NullMarked
package io.ebbfs.common.config;

import org.jspecify.annotations.NullMarked;
