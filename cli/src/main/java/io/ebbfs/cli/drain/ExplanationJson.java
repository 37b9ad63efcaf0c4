package io.ebbfs.cli.drain;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Replicas;
import io.ebbfs.common.BlockId;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.ExplainedBlock;
import io.ebbfs.proto.Explanation;
import java.io.IOException;

/** {@code drain explain --json}. Scripts rely on these names. */
public record ExplanationJson(Explanation explanation) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    Json.writeStrings(json, "summary", explanation.getSummaryList());
    Json.writeObjects(json, "blocks", explanation.getBlocksList(), ExplanationJson::writeBlock);
    json.writeNumberField("blocksLeftOut", explanation.getBlocksLeftOut());
  }

  private static void writeBlock(JsonGenerator json, ExplainedBlock explained) throws IOException {
    CheckedBlock block = explained.getBlock();
    json.writeStringField("id", new BlockId(block.getId()).toString());
    json.writeStringField("path", explained.getPath());
    json.writeNumberField("length", block.getLength());
    json.writeNumberField("requiredCopies", block.getRequiredCopies());
    json.writeNumberField("stayingCopies", block.getStayingCopies());
    json.writeStringField("state", explained.getState());
    json.writeStringField("blocked", explained.hasBlocked() ? explained.getBlocked().name() : null);
    Json.writeObjects(json, "replicas", block.getReplicasList(), Replicas::writeFields);
    Json.writeObjects(
        json, "candidates", explained.getCandidatesList(), ExplanationJson::writeCandidate);
    json.writeStringField("remedy", explained.getRemedy());
  }

  private static void writeCandidate(JsonGenerator json, ExplainedBlock.Candidate node)
      throws IOException {
    json.writeStringField("node", node.getNode());
    json.writeBooleanField("couldTake", node.getCouldTake());
    json.writeStringField("why", node.getWhy());
  }
}
