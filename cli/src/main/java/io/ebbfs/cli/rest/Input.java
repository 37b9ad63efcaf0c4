package io.ebbfs.cli.rest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.primitives.Longs;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.vertx.core.MultiMap;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The fields of a request's body, or of its query. A bad one is a {@link UsageException}. */
final class Input {
  private static final JsonMapper PARSER =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private final JsonNode fields;
  private final MultiMap query;
  private final Map<String, String> path;

  /** An empty body has no fields. Whatever the route does not take is refused. */
  Input(Route route, Map<String, String> path, MultiMap query, byte[] body) {
    this.path = path;
    this.query = query;
    this.fields = body.length == 0 ? PARSER.createObjectNode() : parse(body);
    query.forEach(parameter -> checkKnown("parameter", parameter.getKey(), route.parameters()));
    fields.fieldNames().forEachRemaining(name -> checkKnown("field", name, route.fields()));
  }

  private static JsonNode parse(byte[] body) {
    JsonNode parsed;
    try {
      parsed = PARSER.readTree(body);
    } catch (IOException e) {
      // The parser's words may quote a secret.
      throw new UsageException(
          "The body is not JSON, or repeats a field%s",
          e instanceof JsonProcessingException bad && bad.getLocation() != null
              ? ", at line %d, column %d"
                  .formatted(bad.getLocation().getLineNr(), bad.getLocation().getColumnNr())
              : "");
    }
    if (!parsed.isObject()) {
      throw new UsageException("The body must be a JSON object");
    }
    return parsed;
  }

  private static void checkKnown(String kind, String name, List<String> known) {
    if (!known.contains(name)) {
      throw new UsageException(
          "There is no %s '%s' here; this request takes %s",
          kind,
          Ascii.truncate(name, 80, "..."),
          known.isEmpty() ? "none" : String.join(", ", known));
    }
  }

  String inPath(String name) {
    return requireNonNull(path.get(name));
  }

  List<String> parameters(String name) {
    return query.getAll(name);
  }

  Optional<String> parameter(String name) {
    if (parameters(name).size() > 1) {
      throw new UsageException("Give the parameter '%s' only once", name);
    }
    return parameters(name).stream().findFirst();
  }

  String requiredParameter(String name) {
    return parameter(name)
        .orElseThrow(() -> new UsageException("The parameter '%s' is missing", name));
  }

  EbbPath filePath() throws EbbException {
    return EbbPath.of(requiredParameter("path"));
  }

  Optional<Long> wholeParameter(String name, long least, long most) {
    return parameter(name)
        .map(
            text -> {
              Long number = Longs.tryParse(text);
              if (number == null || number < least || number > most) {
                throw new UsageException(
                    "The parameter '%s' must be a whole number from %d%s",
                    name, least, most == Long.MAX_VALUE ? " up" : " to " + most);
              }
              return number;
            });
  }

  /** A null counts as given. */
  boolean has(String name) {
    return fields.has(name);
  }

  /** Never empty, as no targets must not be taken for all of them. */
  List<String> targets() {
    JsonNode array =
        field(
            "targets",
            "an array of one or more strings",
            given ->
                given.isArray() && !given.isEmpty() && Iterables.all(given, JsonNode::isTextual));
    return Streams.stream(array).map(JsonNode::asText).toList();
  }

  String text(String name) {
    return field(name, "a string", JsonNode::isTextual).asText();
  }

  /** False if it is absent. */
  boolean flag(String name) {
    return has(name) && field(name, "true or false", JsonNode::isBoolean).asBoolean();
  }

  double number(String name) {
    return field(name, "a number", JsonNode::isNumber).asDouble();
  }

  int weight(String name) {
    return field(name, "a whole number, 0 or more", Input::isWeight).asInt();
  }

  /** In the order given. */
  Map<String, Integer> weights(String name) {
    Map<String, Integer> weights = new LinkedHashMap<>();
    field(
            name,
            "an object of pools with whole numbers, such as {\"a\": 70}",
            given -> given.isObject() && !given.isEmpty() && Iterables.all(given, Input::isWeight))
        .properties()
        .forEach(pool -> weights.put(pool.getKey(), pool.getValue().asInt()));
    return weights;
  }

  private static boolean isWeight(JsonNode given) {
    return given.isInt() && given.asInt() >= 0;
  }

  /** Bytes a second, or 0 for no limit. */
  long rate(String name) {
    JsonNode rate =
        field(
            name,
            "a whole number of bytes a second, a string such as \"100m\", or null",
            given -> given.isIntegralNumber() || given.isTextual() || given.isNull());
    return rate.isNull() ? 0 : Quantities.limit(rate.asText(), "drain");
  }

  private JsonNode field(String name, String expected, Predicate<JsonNode> fits) {
    JsonNode given = fields.get(name);
    if (given == null) {
      throw new UsageException("The field '%s' is missing; give %s", name, expected);
    } else if (!fits.test(given)) {
      throw new UsageException("The field '%s' must be %s", name, expected);
    }
    return given;
  }
}
