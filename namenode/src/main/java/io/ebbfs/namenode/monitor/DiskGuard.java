package io.ebbfs.namenode.monitor;

import static io.ebbfs.common.text.Units.size;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.Worker;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds the namenode in safe mode while its disk is nearly full. The reserve is then left for
 * operators' edits, and for RocksDB to finish what it has begun.
 */
public final class DiskGuard implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DiskGuard.class);
  private static final Duration PERIOD = Duration.ofMillis(250);

  private final Worker worker;
  private final LongSupplier freeBytes;
  private final Supplier<Config> settings;
  private final MonitorInbox monitor;
  private boolean low;

  public DiskGuard(
      LongSupplier freeBytes,
      Supplier<Config> settings,
      MonitorInbox monitor,
      MetricRegistry metrics) {
    this.worker = new Worker("DiskGuard", metrics, this::check);
    this.freeBytes = freeBytes;
    this.settings = settings;
    this.monitor = monitor;
  }

  public void start() {
    check();
    worker.start();
  }

  private Duration check() {
    long reserve = settings.get().get(Settings.NAME_DIR_RESERVED);
    // It takes a little more to leave than to enter, so that safe mode does not flap.
    long wanted = low ? reserve + reserve / 8 : reserve;
    boolean wasLow = low;
    low = freeBytes.getAsLong() < wanted;
    if (low && !wasLow) {
      String reason =
          "The namenode's disk has less than %s free (%s); it ends by itself once space is freed there."
              .formatted(size(reserve), Settings.NAME_DIR_RESERVED.key());
      LOG.warn("Safe mode is on. {}", reason);
      monitor.tell(core -> core.diskLow(reason));
    } else if (wasLow && !low) {
      LOG.info("The namenode's disk has room again.");
      monitor.tell(core -> core.diskLow(""));
    }
    return PERIOD;
  }

  @Override
  public void close() {
    worker.close();
  }
}
