package io.ebbfs.namenode.hosts;

import static com.google.common.base.Preconditions.checkArgument;
import static io.ebbfs.namenode.hosts.HostsFile.quote;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.primitives.Doubles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Spelling;
import io.ebbfs.proto.AdminState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** HDFS's combined format: an array of objects, or objects one after another with no array. */
final class JsonFormat {
  /** A listed host, and the state that it asks for: NORMAL, DECOMMISSIONED or IN_MAINTENANCE. */
  record Host(Listing listing, AdminState state) {}

  private static final JsonFactory JSON = new JsonFactory();
  private static final List<String> FIELDS =
      List.of("hostName", "port", "adminState", "upgradeDomain", "maintenanceExpireTimeInMS");

  private final HostsFile file;
  private final JsonParser json;

  private JsonFormat(HostsFile file, JsonParser json) {
    this.file = file;
    this.json = json;
  }

  static List<Host> parse(HostsFile file) throws EbbException {
    try (JsonParser json = JSON.createParser(file.text().toCharArray())) {
      return new JsonFormat(file, json).hostsOrRefusal();
    } catch (EbbException e) {
      throw e;
    } catch (IOException e) {
      throw new IllegalStateException("text in memory could not be opened", e);
    }
  }

  private List<Host> hostsOrRefusal() throws EbbException {
    try {
      return hosts();
    } catch (EbbException e) {
      throw e;
    } catch (IOException e) {
      JsonLocation at =
          e instanceof JsonParseException syntax ? syntax.getLocation() : json.currentLocation();
      throw refusal(
              at,
              String.valueOf(e.getMessage()).startsWith("Unexpected end-of-input")
                  ? "the file ends in the middle of its JSON; check that it was saved whole"
                  : "this is not valid JSON; check the quotes, commas and brackets up to here")
          .causedBy(e);
    }
  }

  private List<Host> hosts() throws IOException {
    List<Host> hosts = new ArrayList<>();
    boolean array = json.nextToken() == JsonToken.START_ARRAY;
    if (array) {
      json.nextToken();
    }
    for (; json.hasCurrentToken() && !json.hasToken(JsonToken.END_ARRAY); json.nextToken()) {
      hosts.add(host());
      file.checkEntryCount(hosts.size());
    }
    if (array && json.nextToken() != null) {
      throw refusalHere("there is more after the closing ]; put every host in the one array");
    }
    return hosts;
  }

  private Host host() throws IOException {
    if (!json.hasToken(JsonToken.START_OBJECT)) {
      throw refusalHere("expected an object such as {\"hostName\": \"node1.example.com\"}");
    }
    JsonLocation start = json.currentTokenLocation();
    Set<String> seen = new HashSet<>();
    HostEntry entry = null;
    int line = 0;
    int port = HostEntry.ANY_PORT;
    AdminState state = AdminState.NORMAL;
    long endsMillis = HostsLists.NEVER;
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      String field = field(seen);
      if (json.nextToken() == JsonToken.VALUE_NULL) {
        continue;
      }
      String value = json.getText();
      try {
        checkArgument(json.currentToken().isScalarValue(), "expected a single value");
        switch (field) {
          case "hostName" -> {
            checkArgument(json.hasToken(JsonToken.VALUE_STRING), "expected a name in quotes");
            entry = HostEntry.parse(value);
            line = json.currentTokenLocation().getLineNr();
          }
          case "port" -> port = HostEntry.parsePort(value.strip());
          case "adminState" -> state = stateOf(value);
          case "maintenanceExpireTimeInMS" -> endsMillis = millisOf(value);
          default -> {}
        }
      } catch (IllegalArgumentException e) {
        throw refusalHere(field + " cannot be " + quote(value) + "; " + e.getMessage()).causedBy(e);
      }
    }
    if (entry == null) {
      throw refusal(start, "this object has no hostName; add one");
    }
    Listing listing = new Listing(withPort(entry, port, start), file.name(), line);
    return new Host(
        state == AdminState.IN_MAINTENANCE ? listing.endingAt(endsMillis) : listing, state);
  }

  private String field(Set<String> seen) throws IOException {
    String field = json.currentName();
    if (!FIELDS.contains(field)) {
      String nearest = Spelling.nearest(field, FIELDS).orElseThrow();
      throw refusalHere(quote(field) + " is not a field; the nearest is " + nearest);
    }
    if (!seen.add(field)) {
      throw refusalHere(field + " is given twice in one object; keep one");
    }
    return field;
  }

  private static AdminState stateOf(String state) {
    return switch (state.strip().toUpperCase(Locale.ROOT)) {
      case "NORMAL" -> AdminState.NORMAL;
      case "DECOMMISSIONED", "DECOMMISSION_INPROGRESS" -> AdminState.DECOMMISSIONED;
      case "IN_MAINTENANCE", "ENTERING_MAINTENANCE" -> AdminState.IN_MAINTENANCE;
      default ->
          throw new IllegalArgumentException("expected NORMAL, DECOMMISSIONED or IN_MAINTENANCE");
    };
  }

  /** Tools that keep numbers as doubles write 1.8e12, and round the largest long up. */
  private static long millisOf(String text) {
    Double millis = Doubles.tryParse(text.strip());
    checkArgument(
        millis != null && !millis.isNaN(), "expected milliseconds since 1970, as a number");
    return millis.longValue();
  }

  private HostEntry withPort(HostEntry entry, int port, JsonLocation at) throws EbbException {
    if (port == HostEntry.ANY_PORT || port == entry.port()) {
      return entry;
    }
    if (entry.port() != HostEntry.ANY_PORT) {
      throw refusal(at, "hostName and port give different ports; keep one");
    }
    return new HostEntry(entry.host(), port);
  }

  private EbbException refusalHere(String why) {
    return refusal(json.currentTokenLocation(), why);
  }

  private EbbException refusal(JsonLocation at, String why) {
    return new EbbException(
        INVALID_ARGUMENT,
        "%s, line %d, column %d: %s.",
        file.name(),
        at.getLineNr(),
        at.getColumnNr(),
        why);
  }
}
