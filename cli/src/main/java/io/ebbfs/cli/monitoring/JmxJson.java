package io.ebbfs.cli.monitoring;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.UncheckedIOException;

/** JSON laid out as HDFS lays it out, since scripts grep it. */
final class JmxJson {
  private static final ObjectWriter WRITER = new ObjectMapper().writer();

  private JmxJson() {}

  /** An attribute to a line, as in {@code "State" : "active"}. */
  static String page(Object value) {
    return write(WRITER.withDefaultPrettyPrinter(), value) + "\n";
  }

  /** For an attribute that is a string which holds JSON. */
  static String nested(Object value) {
    return write(WRITER, value);
  }

  private static String write(ObjectWriter writer, Object value) {
    try {
      return writer.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
