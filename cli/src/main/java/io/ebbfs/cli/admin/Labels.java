package io.ebbfs.cli.admin;

import com.google.common.net.HostAndPort;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.NodeAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** How the values that several reports share are spelt. */
final class Labels {
  private Labels() {}

  static String address(NodeAddress node) {
    return HostAndPort.fromParts(node.getHost(), node.getPort()).toString();
  }

  /** HDFS's words, which scripts match. */
  static String state(AdminState state) {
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

  static String time(long epochMillis) {
    return Instant.ofEpochMilli(epochMillis).truncatedTo(ChronoUnit.SECONDS).toString();
  }

  static String percent(long part, long whole) {
    return String.format(Locale.ROOT, "%.2f%%", whole == 0 ? 0 : 100.0 * part / whole);
  }
}
