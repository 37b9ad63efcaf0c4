package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ebbfs.cli.monitoring.JmxPage;
import io.ebbfs.common.Daemon;
import java.io.IOException;

/** Reads a daemon's {@code /jmx} as HDFS's tooling does. */
record Jmx(Daemon daemon) {
  static final String NAMENODE = "Hadoop:service=NameNode,name=";

  private static final ObjectMapper JSON = new ObjectMapper();

  static Jmx of(Daemon daemon) {
    return new Jmx(daemon);
  }

  JsonNode beans(String qry, String get) throws IOException {
    return JSON.readTree(JmxPage.of(daemon, qry, get)).required("beans");
  }

  JsonNode bean(String name) throws IOException {
    return beans(NAMENODE + name, null).required(0);
  }

  long number(String bean, String attribute) throws IOException {
    JsonNode value = bean(bean).required(attribute);
    assertThat(value.isIntegralNumber()).as("%s is a whole number", value).isTrue();
    return value.longValue();
  }

  String text(String bean, String attribute) throws IOException {
    return bean(bean).required(attribute).textValue();
  }

  /** An attribute of NameNodeInfo that is a string which holds JSON. */
  JsonNode nested(String attribute) throws IOException {
    return JSON.readTree(text("NameNodeInfo", attribute));
  }

  /** The entry whose key starts with the host's name, which is how Ambari finds it. */
  JsonNode node(String list, String host) throws IOException {
    return nested(list).properties().stream()
        .filter(entry -> entry.getKey().startsWith(host))
        .map(entry -> entry.getValue())
        .findFirst()
        .orElse(JSON.missingNode());
  }
}
