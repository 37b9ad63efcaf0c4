package io.ebbfs.testcluster.bench.report;

import java.util.Map;
import java.util.stream.Stream;

/**
 * What a measured phase cost.
 *
 * @param cpuSeconds of each process that did the work, by its name
 * @param otherCpuSeconds of the rest of the machine: the harness, kernel threads and any intruder
 * @param syncs the flush requests that the machine's disks completed
 */
public record Usage(
    double seconds,
    Map<String, Double> cpuSeconds,
    double otherCpuSeconds,
    long syncs,
    long writtenBytes) {
  public static final String CLIENT = "client";
  public static final String SECOND_CLIENT = "client2";
  public static final String STAND_INS = "stand-ins";

  public double allCpuSeconds() {
    return cpuSeconds.values().stream().mapToDouble(each -> each).sum();
  }

  double clientCpuSeconds() {
    return Stream.of(CLIENT, SECOND_CLIENT, STAND_INS)
        .mapToDouble(name -> cpuSeconds.getOrDefault(name, 0.0))
        .sum();
  }

  double serverCpuSeconds() {
    return allCpuSeconds() - clientCpuSeconds();
  }
}
