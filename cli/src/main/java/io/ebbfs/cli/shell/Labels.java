package io.ebbfs.cli.shell;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.RoleStatus;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How the values that several reports share are spelt. */
public final class Labels {
  private Labels() {}

  public static String address(NodeAddress node) {
    return HostAndPort.fromParts(node.getHost(), node.getPort()).toString();
  }

  /** HDFS's words, which scripts match. */
  public static String state(AdminState state) {
    return switch (state) {
      case NORMAL -> "Normal";
      case DECOMMISSION_INPROGRESS -> "Decommission in progress";
      case DECOMMISSIONED -> "Decommissioned";
      case READ_ONLY -> "Read only";
      case ENTERING_MAINTENANCE -> "Entering maintenance";
      case IN_MAINTENANCE -> "In maintenance";
      case REMOVED -> "Removed";
      case UNRECOGNIZED -> "Unknown";
    };
  }

  /** One that is taking over serves nobody yet. */
  public static String role(RoleStatus status) {
    return status.getRole() == RoleStatus.Role.ACTIVE ? "active" : "standby";
  }

  public static String time(long epochMillis) {
    return Instant.ofEpochMilli(epochMillis).truncatedTo(ChronoUnit.SECONDS).toString();
  }

  /** Null for 0, which stands for a time that has not come or is not set. */
  public static @Nullable String timeIfSet(long epochMillis) {
    return epochMillis == 0 ? null : time(epochMillis);
  }

  public static String rate(long bytesPerSecond) {
    return Units.size(bytesPerSecond) + "/s";
  }

  public static String percent(long part, long whole) {
    return String.format(Locale.ROOT, "%.2f%%", whole == 0 ? 0 : 100.0 * part / whole);
  }
}
