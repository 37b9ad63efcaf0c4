package io.ebbfs.testcluster.bench;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import io.ebbfs.testcluster.bench.Client.Latency;
import io.ebbfs.testcluster.bench.report.Figure;
import io.ebbfs.testcluster.bench.report.Sample;
import io.ebbfs.testcluster.bench.report.Side;
import io.ebbfs.testcluster.bench.report.Tables;
import io.ebbfs.testcluster.bench.report.Usage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One side's turn at an experiment: its directory, its processes and its samples. */
final class Trial implements Closeable {
  private final Side side;
  private final Options options;
  private final String name;
  private final Path dir = Files.createTempDirectory("ebb-bench").toAbsolutePath();
  private final Closer parts = Closer.create();
  private final List<Sample> samples = new ArrayList<>();
  private final Map<String, ProcessHandle> helpers = new LinkedHashMap<>();
  private final Meter meter;
  private @Nullable Contender cluster;
  private int phases;

  Trial(Side side, Options options, String name) throws IOException {
    this.side = side;
    this.options = options;
    this.name = name;
    Profiler profiler = options.profiler();
    meter = new Meter(this::workers, profiler == null ? null : profiler.in(name));
    // The next trial is not to pay for freeing these files.
    parts.register(() -> new ProcessBuilder("sync").start().onExit().join());
    parts.register(() -> MoreFiles.deleteRecursively(dir, ALLOW_INSECURE));
  }

  Side side() {
    return side;
  }

  Path dir() {
    return dir;
  }

  int runs() {
    return options.runs();
  }

  int scaled(int full, int least) {
    return Math.max(least, (int) Math.round(full * options.scale()));
  }

  /** It is not yet started. */
  Contender cluster(HdfsTuning ifHdfs) throws IOException {
    return side == Side.EBB ? ebb() : contender(new HdfsContender(dir, ifHdfs));
  }

  EbbContender ebb() {
    return contender(new EbbContender(dir, options.tls()));
  }

  private <C extends Contender> C contender(C made) {
    cluster = made;
    return own(made);
  }

  /** It is not yet connected. */
  Client client(String clientName) throws IOException {
    Client client = own(new Client(dir, clientName));
    helpers.put(clientName, client.process());
    return client;
  }

  Client clientOf(Contender started, Workload data) throws IOException {
    Client client = client(Usage.CLIENT);
    client.connect(started);
    client.use(data);
    return client;
  }

  /** For a helper that has been closed. */
  void forget(String helper) {
    helpers.remove(helper);
  }

  Subordinate standIns(ProcessBuilder command) throws IOException {
    Subordinate standIns = own(new Subordinate(command, dir.resolve("stand-ins.log")));
    helpers.put(Usage.STAND_INS, standIns.process());
    return standIns;
  }

  synchronized <C extends Closeable> C own(C part) {
    return parts.register(part);
  }

  private Map<String, ProcessHandle> workers() throws IOException {
    Map<String, ProcessHandle> all = new LinkedHashMap<>();
    if (cluster != null) {
      all.putAll(cluster.daemons());
    }
    all.putAll(helpers);
    return all;
  }

  Usage measure(Figure figure, Meter.Phase phase) throws IOException, InterruptedException {
    return meter.measure(++phases + "-" + figure.name().toLowerCase(Locale.ROOT), phase);
  }

  void note(Figure figure, double value, long count, @Nullable Usage usage) {
    Sample sample = new Sample(figure, side, value, count, usage);
    samples.add(sample);
    System.out.print(Tables.of(sample));
  }

  /** Measures a phase that does so much, and notes how much that is a second. */
  Usage noteRate(Figure figure, long amount, Meter.Phase phase)
      throws IOException, InterruptedException {
    Usage usage = measure(figure, phase);
    note(figure, amount / usage.seconds(), amount, usage);
    return usage;
  }

  /** Has the client probe during a phase, and notes one measure of its calls in milliseconds. */
  void noteLatency(
      Figure figure, ToDoubleFunction<Latency> seconds, Client client, Meter.Phase phase)
      throws IOException, InterruptedException {
    List<Latency> calls = new ArrayList<>();
    Usage usage = measure(figure, () -> calls.add(client.probeDuring(phase)));
    note(figure, seconds.applyAsDouble(calls.get(0)) * 1e3, calls.get(0).calls(), usage);
  }

  List<Sample> samples() {
    return samples;
  }

  /** Returns the directory that it has made for them in {@code parent}. */
  Path saveLogs(Path parent) throws IOException {
    Path saved = Files.createDirectories(parent.resolve(name));
    for (Path logs : List.of(dir, dir.resolve("ebb/logs"))) {
      try (Stream<Path> files = Files.isDirectory(logs) ? Files.list(logs) : Stream.empty()) {
        for (Path log : files.filter(file -> file.toString().endsWith(".log")).toList()) {
          Files.write(saved.resolve(log.getFileName()), Files.readAllBytes(log));
        }
      }
    }
    return saved;
  }

  @Override
  public synchronized void close() throws IOException {
    parts.close();
  }
}
