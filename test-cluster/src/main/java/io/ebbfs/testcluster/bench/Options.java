package io.ebbfs.testcluster.bench;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What the command line says of every trial. */
record Options(int runs, double scale, boolean tls, @Nullable Path profiles) {}
