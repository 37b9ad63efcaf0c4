package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.ebbfs.cli.rest.RestApi;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The description of the REST API, as a judge of real answers. */
final class OpenApi {
  static final JsonNode DESCRIPTION = read();

  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);
  private static final JsonNode COMPONENTS = closed(DESCRIPTION.get("components").deepCopy());
  private static final Map<JsonNode, Schema> COMPILED = new ConcurrentHashMap<>();

  private OpenApi() {}

  private static JsonNode read() {
    try (InputStream file = RestApi.class.getResourceAsStream("openapi.json")) {
      return new ObjectMapper().readTree(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Clients must allow for new fields. Here, one that is not described is a fault. */
  private static JsonNode closed(JsonNode node) {
    node.forEach(OpenApi::closed);
    if (node.has("properties")) {
      ((ObjectNode) node).put("additionalProperties", false);
    }
    return node;
  }

  /** By "METHOD /path". */
  static Map<String, JsonNode> operations() {
    Map<String, JsonNode> all = new TreeMap<>();
    for (Map.Entry<String, JsonNode> path : DESCRIPTION.get("paths").properties()) {
      for (Map.Entry<String, JsonNode> method : path.getValue().properties()) {
        all.put(Ascii.toUpperCase(method.getKey()) + " " + path.getKey(), method.getValue());
      }
    }
    return all;
  }

  /** The key in {@link #operations} of a request such as "PUT /pools/a/weight?x=y". */
  static String operationOf(String request) {
    return request.replaceFirst("\\?.*", "").replaceFirst("/pools/[^/]+/", "/pools/{name}/");
  }

  static void checkAnswer(String request, int status, JsonNode body) {
    JsonNode response =
        status == 200
            ? operations().get(operationOf(request)).at("/responses/200")
            : DESCRIPTION.at("/components/responses/Error");
    assertThat(faults(response.at("/content/application~1json/schema"), body))
        .as("%s: %s", request, body)
        .isEmpty();
  }

  static List<?> faults(JsonNode schema, JsonNode value) {
    return COMPILED
        .computeIfAbsent(
            schema,
            unused ->
                REGISTRY.getSchema(
                    schema.<ObjectNode>deepCopy().<JsonNode>set("components", COMPONENTS)))
        .validate(value);
  }
}
