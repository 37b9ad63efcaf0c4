package io.ebbfs.cli.events;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Strings;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.proto.Event;
import java.io.IOException;
import java.util.List;

/** {@code events --json}. Scripts rely on these names. */
public record EventsJson(List<Event> events) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    Json.writeObjects(json, "events", events, EventsJson::write);
  }

  static void write(JsonGenerator json, Event event) throws IOException {
    json.writeNumberField("id", event.getId());
    json.writeStringField("when", Labels.time(event.getMillis()));
    json.writeStringField("who", event.getWho());
    json.writeStringField("kind", event.getKind().name());
    json.writeStringField("target", Strings.emptyToNull(event.getTarget()));
    json.writeStringField("what", event.getWhat());
  }
}
