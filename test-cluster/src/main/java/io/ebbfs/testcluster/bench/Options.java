package io.ebbfs.testcluster.bench;

import org.jspecify.annotations.Nullable;

/** What the command line says of every trial. */
record Options(int runs, double scale, boolean tls, @Nullable Profiler profiler) {}
