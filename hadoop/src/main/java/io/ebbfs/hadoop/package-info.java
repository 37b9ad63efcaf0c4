/** {@code ebb://} for Hadoop: its two file system interfaces and its tokens, over the client. */
@NullMarked
package io.ebbfs.hadoop;

import org.jspecify.annotations.NullMarked;
