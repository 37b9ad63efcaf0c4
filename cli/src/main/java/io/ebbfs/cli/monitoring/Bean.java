package io.ebbfs.cli.monitoring;

import io.ebbfs.common.EbbException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** One entry of {@code /jmx}. */
final class Bean {
  private final ObjectName name;
  private final String modelerType;
  private final Map<String, Lazy<?>> attributes = new LinkedHashMap<>();

  Bean(String name, String modelerType) {
    try {
      this.name = new ObjectName(name);
    } catch (MalformedObjectNameException e) {
      throw new IllegalArgumentException(e);
    }
    this.modelerType = modelerType;
  }

  Bean with(String attribute, Lazy<?> value) {
    attributes.put(attribute, value);
    return this;
  }

  boolean matches(ObjectName pattern) {
    return pattern.apply(name);
  }

  boolean has(String attribute) {
    return attributes.containsKey(attribute);
  }

  Map<String, Object> read(Predicate<String> wanted) throws EbbException {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", name.toString());
    fields.put("modelerType", modelerType);
    for (Map.Entry<String, Lazy<?>> attribute : attributes.entrySet()) {
      if (wanted.test(attribute.getKey())) {
        fields.put(attribute.getKey(), attribute.getValue().get());
      }
    }
    return fields;
  }
}
