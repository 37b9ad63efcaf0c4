package io.ebbfs.namenode.monitor;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.events.Webhooks;
import io.ebbfs.namenode.replication.Ceilings;
import io.ebbfs.proto.ReconfigureResponse;
import java.util.List;

/** The settings that change while the namenode runs. */
public final class LiveSettings {
  private static final List<Setting<?>> LIVE =
      List.of(
          Settings.MAX_STREAMS,
          Settings.WORK_MULTIPLIER,
          Settings.INVALIDATE_SHARE,
          Settings.PENDING_TIMEOUT,
          Settings.DECOMMISSION_INTERVAL,
          Settings.DECOMMISSION_NODES,
          Settings.MOVE_MAX_FILL,
          Settings.WEBHOOKS,
          Settings.NAME_DIR_RESERVED);

  /** Each refresh of the nodes reads these anew. */
  private static final List<Setting<?>> READ_WHEN_USED =
      List.of(Settings.HOSTS, Settings.HOSTS_EXCLUDE);

  private final Config atStart;
  private final MonitorInbox monitor;
  private final Webhooks webhooks;
  private volatile Config current;
  private volatile ReconfigureResponse lastOutcome = noChanges().build();

  public LiveSettings(Config atStart, MonitorInbox monitor, Webhooks webhooks) {
    this.atStart = atStart;
    this.monitor = monitor;
    this.webhooks = webhooks;
    this.current = atStart;
  }

  /** Only the live keys of this are in force. */
  public Config current() {
    return current;
  }

  public ReconfigureResponse lastOutcome() {
    return lastOutcome;
  }

  /** Reads the file again. If any value is bad, nothing changes. */
  public synchronized ReconfigureResponse reload() throws EbbException {
    Config next = atStart.reload();
    ReconfigureResponse.Builder outcome = noChanges().addAllWarnings(next.warnings());
    for (Setting<?> setting : Settings.byKey().values()) {
      boolean live = LIVE.contains(setting) || READ_WHEN_USED.contains(setting);
      Config inForce = live ? current : atStart;
      if (!inForce.get(setting).equals(next.get(setting))) {
        outcome
            .addChangesBuilder()
            .setKey(setting.key())
            .setFrom(inForce.shown(setting))
            .setTo(next.shown(setting))
            .setApplied(live);
      }
    }
    webhooks.configure(next.get(Settings.WEBHOOKS));
    current = next;
    Ceilings ceilings = Ceilings.from(next);
    monitor.tell(core -> core.setCeilings(ceilings));
    lastOutcome = outcome.build();
    return lastOutcome;
  }

  private static ReconfigureResponse.Builder noChanges() {
    return ReconfigureResponse.newBuilder()
        .addAllLiveKeys(LIVE.stream().map(Setting::key).toList());
  }
}
