package io.ebbfs.cli.monitoring;

import com.google.common.collect.ImmutableMap;
import com.sun.management.UnixOperatingSystemMXBean;
import io.ebbfs.common.metrics.Readings;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.lang.management.RuntimeMXBean;
import java.util.List;
import java.util.Map;

/** The figures of this process. */
final class Jvm {
  private Jvm() {}

  static Readings readings() {
    MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
    UnixOperatingSystemMXBean system =
        (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long startedMillis = ManagementFactory.getRuntimeMXBean().getStartTime();
    Readings readings =
        new Readings()
            .add("jvm.heap.used.bytes", heap.getUsed())
            .add("jvm.heap.max.bytes", heap.getMax())
            .add("jvm.direct.used.bytes", directBytes())
            .add("jvm.threads", ManagementFactory.getThreadMXBean().getThreadCount())
            .add("process.cpu.seconds", system.getProcessCpuTime() / 1e9)
            .add("process.start.time.seconds", startedMillis / 1e3)
            .add("process.open.files", system.getOpenFileDescriptorCount())
            .add("process.max.files", system.getMaxFileDescriptorCount());
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      readings.add(
          "jvm.gc.seconds",
          Map.of("collector", collector.getName()),
          collector.getCollectionTime() / 1e3);
    }
    return readings;
  }

  /** Netty's pools are among them. */
  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }

  /** Chosen attributes alone: the others include the command line and the system properties. */
  static List<Bean> beans() {
    RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
    return List.of(
        new Bean("java.lang:type=Memory", "sun.management.MemoryImpl")
            .with("HeapMemoryUsage", Jvm::heapUsage),
        new Bean("java.lang:type=Runtime", "sun.management.RuntimeImpl")
            .with("StartTime", runtime::getStartTime)
            .with("Uptime", runtime::getUptime));
  }

  private static Map<String, Long> heapUsage() {
    MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
    return ImmutableMap.of(
        "committed", heap.getCommitted(),
        "init", heap.getInit(),
        "max", heap.getMax(),
        "used", heap.getUsed());
  }
}
