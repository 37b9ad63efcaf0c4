package io.ebbfs.cli.balancer;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Strings;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.BalancerStatus;
import java.io.IOException;

/** The balancer's present or last run, in words and in JSON. */
public record BalancerRun(BalancerStatus status) implements Json.Document {
  /** A run goes on after a restart of the namenode, but one that had ended is forgotten. */
  private boolean isKnown() {
    return status.getThreshold() > 0;
  }

  boolean isBalanced() {
    return isKnown() && !status.getRunning() && status.getUnbalancedCount() == 0;
  }

  String progress() {
    return "Moved %s, with about %s to go.%s"
        .formatted(moved(), Units.size(status.getBytesLeft()), waiting());
  }

  /** Short enough to follow a bar. */
  String brief() {
    return status.getWaitingFor().isEmpty()
        ? "about " + Units.size(status.getBytesLeft()) + " to go"
        : "waits for " + status.getWaitingFor();
  }

  String whyNotBalanced() {
    return isKnown()
        ? "The cluster is not balanced: the balancer was stopped, or found no block that it may"
            + " move; 'ebb events' says which."
        : "The balancer ended just before the namenode restarted; 'ebb events' says how.";
  }

  void print(Context context) throws IOException {
    Console console = context.console();
    if (context.json()) {
      console.printJson(this);
      return;
    }
    if (!isKnown()) {
      console.print("The balancer has not run since the namenode started.");
      return;
    }
    if (status.getRunning()) {
      console.print("The balancer is running. " + progress());
    } else {
      console.printf(
          "%s Moved %s.",
          isBalanced() ? "The cluster is balanced." : "The balancer has stopped.", moved());
    }
    console.printf(
        "Nodes are %.1f%% to %.1f%% full; the mean is %.1f%%, and the threshold %s points.",
        status.getLowestFill(),
        status.getHighestFill(),
        status.getMeanFill(),
        status.getThreshold());
    if (status.getUnbalancedCount() > 0) {
      console.print("Beyond the threshold: " + String.join(", ", status.getUnbalancedList()));
    }
  }

  private String moved() {
    return Units.count(status.getBlocksMoved(), "block")
        + " ("
        + Units.size(status.getBytesMoved())
        + ")";
  }

  private String waiting() {
    return status.getWaitingFor().isEmpty() ? "" : " It waits for " + status.getWaitingFor() + ".";
  }

  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    json.writeBooleanField("running", status.getRunning());
    json.writeBooleanField("balanced", isBalanced());
    json.writeObjectField("threshold", isKnown() ? status.getThreshold() : null);
    json.writeNumberField("blocksMoved", status.getBlocksMoved());
    json.writeNumberField("bytesMoved", status.getBytesMoved());
    json.writeNumberField("bytesLeft", status.getBytesLeft());
    json.writeStringField("waitingFor", Strings.emptyToNull(status.getWaitingFor()));
    json.writeNumberField("meanFill", status.getMeanFill());
    json.writeNumberField("lowestFill", status.getLowestFill());
    json.writeNumberField("highestFill", status.getHighestFill());
    Json.writeStrings(json, "unbalanced", status.getUnbalancedList());
  }
}
