package io.ebbfs.cli.shell;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.CheckedReplica;
import io.ebbfs.proto.Liveness;
import java.io.IOException;

/** How reports show one copy of a block. */
public final class Replicas {
  private Replicas() {}

  public static String text(CheckedReplica replica, boolean withRack) {
    return (withRack ? replica.getNode().getRack() + "/" : "")
        + Labels.address(replica.getNode())
        + " ("
        + replica.getNode().getName()
        + (replica.getAdminState() == AdminState.NORMAL ? "" : " " + replica.getAdminState())
        + (replica.getLiveness() == Liveness.LIVE ? "" : " " + replica.getLiveness())
        + (replica.getBad() ? " CORRUPT" : "")
        + ")";
  }

  public static void writeFields(JsonGenerator json, CheckedReplica replica) throws IOException {
    json.writeStringField("node", replica.getNode().getName());
    json.writeStringField("rack", replica.getNode().getRack());
    json.writeStringField("adminState", replica.getAdminState().name());
    json.writeStringField("liveness", replica.getLiveness().name());
    json.writeBooleanField("corrupt", replica.getBad());
  }
}
