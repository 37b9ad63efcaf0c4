package io.ebbfs.cli.dfs;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A command's results, written as they come: as lines, or as one JSON array of objects. */
final class Report {
  /** Adds the results. */
  @FunctionalInterface
  interface Body {
    void addTo(Report report) throws IOException;
  }

  private final @Nullable JsonGenerator json;

  private Report(@Nullable JsonGenerator json) {
    this.json = json;
  }

  static void print(FileShell shell, String arrayName, Body body) throws IOException {
    if (!shell.context().json()) {
      body.addTo(new Report(null));
      return;
    }
    shell
        .console()
        .printJson(
            json -> {
              json.writeArrayFieldStart(arrayName);
              body.addTo(new Report(json));
              json.writeEndArray();
            });
  }

  /** Adds one result about {@code place}, in whichever form was asked for. */
  void add(Place place, Runnable asText, Json.Document asJson) throws IOException {
    if (json == null) {
      asText.run();
      return;
    }
    json.writeStartObject();
    json.writeStringField("path", place.toString());
    asJson.writeFields(json);
    json.writeEndObject();
  }
}
