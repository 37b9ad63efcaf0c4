package io.ebbfs.cli.shell;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;

/**
 * All that a command gets from its process, so that it can also run inside another.
 *
 * @param home the checkout or unpacked distribution, which holds {@code bin/} and {@code conf/}
 * @param terminal whether {@code stderr} is a terminal
 */
public record Invocation(
    InputStream stdin,
    OutputStream stdout,
    OutputStream stderr,
    Map<String, String> environment,
    Path workingDir,
    Path home,
    boolean terminal) {}
