package io.ebbfs.namenode.mirroring;

import com.codahale.metrics.Gauge;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.metrics.Readings;
import io.ebbfs.proto.MirrorList;
import io.ebbfs.proto.MirrorStatus;
import io.ebbfs.proto.MirrorsRequest;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The figures of each mirror. Only the active gives them, and none if there is no mirror. */
public final class MirrorReadings implements Gauge<Readings> {
  private final MirrorStatuses statuses;
  private final BooleanSupplier isActive;

  public MirrorReadings(MirrorStatuses statuses, BooleanSupplier isActive) {
    this.statuses = statuses;
    this.isActive = isActive;
  }

  @Override
  public Readings getValue() {
    Readings readings = new Readings();
    try {
      MirrorList list =
          isActive.getAsBoolean()
              ? statuses.get(MirrorsRequest.getDefaultInstance())
              : MirrorList.getDefaultInstance();
      list.getMirrorsList().forEach(mirror -> add(readings, mirror));
      return list.getMirrorsCount() == 0
          ? readings
          : readings.add("mirror.workers", list.getWorkers());
    } catch (EbbException stopping) {
      return new Readings();
    }
  }

  private static void add(Readings readings, MirrorStatus mirror) {
    Map<String, String> labels =
        Map.of("bucket", mirror.getBucket(), "target", mirror.getRule().getName());
    readings
        .add("mirror.pending", labels, mirror.getPending())
        .add("mirror.pending.bytes", labels, mirror.getPendingBytes())
        .add("mirror.failed", labels, mirror.getFailed())
        .add("mirror.lag.seconds", labels, mirror.getLagMillis() / 1e3)
        .add("mirror.shipped", labels, mirror.getShipped())
        .add("mirror.shipped.bytes", labels, mirror.getShippedBytes())
        .add("mirror.paused", labels, mirror.getRule().getPaused())
        .add("mirror.outage", labels, !mirror.getOutage().isEmpty());
  }
}
