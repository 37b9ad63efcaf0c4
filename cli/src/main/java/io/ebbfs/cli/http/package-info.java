/** The HTTP server of every daemon: its port, its limits and who may use it. */
@NullMarked
package io.ebbfs.cli.http;

import org.jspecify.annotations.NullMarked;
