package io.ebbfs.testcluster.bench;

import io.ebbfs.testcluster.bench.driver.Driver;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A fresh JVM that runs the {@link Driver}, with the same flags and jars for every system. */
final class Client implements Closeable {
  private static final List<String> FLAGS = List.of("-XX:+UseParallelGC", "-Xms1g", "-Xmx2g");
  private static final long PROBE_WARM_UP_MILLIS = 1000;

  /** What {@link #callInTurn} and a probe do. */
  enum Call {
    WHOLE_READS("choose-whole-reads"),
    PAGE_READS("choose-page-reads"),
    NAMENODE_CALLS("choose-namenode-calls");

    private final String order;

    Call(String order) {
      this.order = order;
    }
  }

  /** Of some calls, in seconds. */
  record Latency(long calls, double p50, double p99, double longest) {
    private static Latency of(List<Double> answer) {
      return new Latency(answer.get(0).longValue(), answer.get(1), answer.get(2), answer.get(3));
    }
  }

  private final Subordinate jvm;

  Client(Path dir, String name) throws IOException {
    List<Path> classPath =
        List.of(Checkout.EBB_HADOOP_JAR, Checkout.HADOOP_CLIENT_JARS, Checkout.HARNESS_CLASSES);
    jvm =
        new Subordinate(
            Commands.java(dir, FLAGS, classPath, Driver.class.getName(), List.of()),
            dir.resolve(name + ".log"));
  }

  void connect(Contender cluster) throws IOException {
    jvm.order(
        "connect",
        cluster.clientSettings().entrySet().stream()
            .flatMap(setting -> Stream.of(setting.getKey(), setting.getValue()))
            .toArray());
  }

  /** Says which files the methods below mean. */
  void use(Workload data) throws IOException {
    jvm.order("data", data.files(), data.fileBytes(), data.threads());
  }

  void write(int fromFile, int toFile) throws IOException {
    jvm.order("write", fromFile, toFile);
  }

  void scan() throws IOException {
    jvm.order("scan");
  }

  void verify() throws IOException {
    jvm.order("verify");
  }

  void choose(Call call) throws IOException {
    jvm.order(call.order);
  }

  /** Readies a probe's code, threads and connections. */
  void warmUp(int calls) throws IOException, InterruptedException {
    callInTurn(calls);
    probeDuring(() -> Thread.sleep(PROBE_WARM_UP_MILLIS));
  }

  Latency callInTurn(int count) throws IOException {
    return Latency.of(jvm.order("call", count));
  }

  Latency probeDuring(Meter.Phase phase) throws IOException, InterruptedException {
    jvm.order("start-probe");
    phase.run();
    return Latency.of(jvm.order("stop-probe"));
  }

  void repeat(String operation, int round, int count) throws IOException {
    jvm.order("meta", operation, round, count);
  }

  void fillWideDirectory(int entries) throws IOException {
    jvm.order("fill-wide", entries);
  }

  void listWideDirectory(int entries) throws IOException {
    jvm.order("list-wide", entries);
  }

  void deleteWideDirectory() throws IOException {
    jvm.order("delete-wide");
  }

  ProcessHandle process() {
    return jvm.process();
  }

  @Override
  public void close() {
    jvm.close();
  }
}
