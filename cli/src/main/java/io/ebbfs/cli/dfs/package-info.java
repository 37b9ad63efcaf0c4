/** {@code ebb dfs}: the commands that work on files, and the copying of trees. */
@NullMarked
package io.ebbfs.cli.dfs;

import org.jspecify.annotations.NullMarked;
