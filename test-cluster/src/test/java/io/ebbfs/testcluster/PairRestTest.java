package io.ebbfs.testcluster;

import static io.ebbfs.common.config.Settings.NAMENODE_HTTP_ADDRESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.cli.daemon.WebServer;
import io.ebbfs.common.config.Config;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** REST and sign-in on a pair. */
class PairRestTest {
  @Test
  void eitherNamenodeAnswersWhileOneIsActive(@TempDir Path dir) throws IOException {
    try (MiniJournal journal = MiniJournal.start(dir);
        MiniPair pair = new MiniPair(dir, journal, Map.of())) {
      pair.begin();
      Config anyPort = pair.nn2.config().with(Map.of(NAMENODE_HTTP_ADDRESS.key(), "127.0.0.1:0"));
      try (WebServer web = WebServer.bind(anyPort, NAMENODE_HTTP_ADDRESS)) {
        web.serve(pair.nn2.daemon);
        String ticket = pair.cluster.admin().createTicket().getTicket();
        Rest stranger = Rest.at(web.url(), anyPort).showing("");
        Rest nn2 =
            stranger.showing(
                stranger.call("POST /session {'ticket':'" + ticket + "'}").get("token").asText());
        assertThat(nn2.call("GET /namenodes").get("servedBy").asText()).isEqualTo("nn2");
        assertThat(states(nn2)).containsExactly("active", "standby");
        nn2.call("PUT /drains/limit {'limit':'1m'}");

        pair.nn1.stop();

        assertThat(states(nn2)).containsExactly("unreachable", "standby");
        assertThat(nn2.attempt("GET /drains").error()).startsWith("503 UNREACHABLE No active");

        pair.nn2.takeOver();

        assertThat(nn2.call("GET /drains").get("clusterLimit").asInt()).isEqualTo(1 << 20);
      }
    }
  }

  private static List<String> states(Rest rest) {
    return rest.call("GET /namenodes").findValuesAsText("state");
  }
}
