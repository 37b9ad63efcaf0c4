package io.ebbfs.cli.haadmin;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Strings;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.client.HaAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.proto.RoleStatus;
import java.io.IOException;

/** A namenode's status in JSON. */
final class RoleOutput {
  private RoleOutput() {}

  static void printIfJson(Context context, HaAdmin admin, RoleStatus status) throws IOException {
    if (context.json()) {
      NamenodeAddress namenode = admin.namenode(status.getId());
      context.console().printJson(json -> write(json, namenode, status));
    }
  }

  static void write(JsonGenerator json, NamenodeAddress namenode, RoleStatus status)
      throws IOException {
    writeName(json, namenode);
    json.writeStringField("state", Labels.role(status));
    json.writeBooleanField("takingOver", status.getRole() == RoleStatus.Role.TAKING_OVER);
    json.writeBooleanField("healthy", status.getUnhealthy().isEmpty());
    json.writeStringField("unhealthy", Strings.emptyToNull(status.getUnhealthy()));
    json.writeBooleanField("canTakeOver", status.getCanTakeOver());
    json.writeBooleanField("hot", status.getHot());
    json.writeBooleanField("watched", status.getWatched());
    json.writeNumberField("epoch", status.getEpoch());
    json.writeNumberField("txid", status.getTxid());
    json.writeStringField("lastChange", Strings.emptyToNull(status.getLastChange()));
    json.writeStringField("logTrouble", Strings.emptyToNull(status.getLogTrouble()));
  }

  static void writeFailure(JsonGenerator json, NamenodeAddress namenode, EbbException failure)
      throws IOException {
    writeName(json, namenode);
    json.writeNullField("state");
    json.writeStringField("error", failure.getMessage());
  }

  private static void writeName(JsonGenerator json, NamenodeAddress namenode) throws IOException {
    json.writeStringField("id", namenode.id());
    json.writeStringField("address", namenode.address().toString());
  }
}
