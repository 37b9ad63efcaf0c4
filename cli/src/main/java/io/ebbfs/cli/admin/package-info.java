/** Commands that ask or tell the namenode about nodes, drains and blocks. */
@NullMarked
package io.ebbfs.cli.admin;

import org.jspecify.annotations.NullMarked;
