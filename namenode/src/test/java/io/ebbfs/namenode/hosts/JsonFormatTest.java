package io.ebbfs.namenode.hosts;

import static io.ebbfs.namenode.hosts.Hosts.NODES;
import static io.ebbfs.namenode.hosts.Hosts.admitted;
import static io.ebbfs.namenode.hosts.Hosts.excluded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFormatTest {
  private Hosts hosts;

  @BeforeEach
  void useDirectory(@TempDir Path dir) {
    hosts = new Hosts(dir);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[{'hostName': 'dn1'}, {'hostName': 'dn2', 'adminState': 'DECOMMISSIONED'}]",
        "{'hostName': 'dn1'}\n{'hostName': 'dn2', 'adminState': 'DECOMMISSIONED'}\n",
        "\uFEFF[{'hostName':'dn1'},\r\n{'adminState':'decommissioned','hostName':'dn2'}]",
        "[{'hostName': 'dn1', 'port': 0}, {'hostName': 'dn2', 'adminState':"
            + " 'DECOMMISSION_INPROGRESS'}]",
        "[{'hostName': ' DN1 ', 'port': '9866'}, {'hostName': 'dn2:9866', 'port': 9866,"
            + " 'adminState': 'Decommissioned'}]",
        "[{'hostName': 'dn1', 'upgradeDomain': null, 'adminState': null,"
            + " 'maintenanceExpireTimeInMS': 9223372036854775807}, {'hostName': 'dn2',"
            + " 'upgradeDomain': 'ud1', 'adminState': 'DECOMMISSIONED'}]",
        "[{'hostName': 'dn1'}, {'hostName': 'dn2', 'adminState': 'DECOMMISSIONED'}, {'hostName':"
            + " 'dn2'}]"
      })
  void admitsListedNodesAndDrainsLeavingOnes(String text) throws IOException {
    HostsLists lists = hosts.json(text);
    assertThat(admitted(lists)).containsExactly("dn1", "dn2");
    assertThat(excluded(lists)).containsExactly("dn2");
  }

  @Test
  void aFileWithNoNormalEntryAdmitsEveryNode() throws IOException {
    HostsLists lists = hosts.json("[{'hostName': 'dn2', 'adminState': 'DECOMMISSIONED'}]");
    assertThat(lists.admitsAll()).isTrue();
    assertThat(excluded(lists)).containsExactly("dn2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " \r\n", "[]"})
  void anEmptyFileIsAnEmptyList(String text) throws IOException {
    assertThat(hosts.json(text).sameEntries(HostsLists.EMPTY)).isTrue();
  }

  @Test
  void aPortNarrowsTheMatch() throws IOException {
    assertThat(
            admitted(
                hosts.json("{'hostName': 'dn1', 'port': 9866} {'port': 1, 'hostName': 'dn2'}")))
        .containsExactly("dn1");
  }

  @Test
  void readsAnExcludeFileBesideIt() throws IOException {
    Files.writeString(
        hosts.dir().resolve("HOSTS.JSON"),
        "{\"hostName\": \"dn2\", \"adminState\": \"DECOMMISSIONED\"}");
    Files.writeString(hosts.dir().resolve("exclude"), "dn3");
    HostsLists lists =
        hosts.read(Map.of("dfs.hosts", "HOSTS.JSON", "dfs.hosts.exclude", "exclude"));
    assertThat(excluded(lists)).containsExactly("dn2", "dn3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'hostname': 'dn2'}]                                 | 2  | the nearest is hostName
          {'hostName': 'dn2', 'adminSate': 'NORMAL'}]          | 21 | the nearest is adminState
          {'hostName': 'dn2', 'adminState': 'DECOMISSIONED'}]  | 35 | expected NORMAL, DECOMMISSIONED or
          {'maintenanceExpireTimeInMS': 'noon'}]               | 31 | expected milliseconds
          {'hostName': 'dn2', 'hostName': 'dn3'}]              | 21 | given twice
          {'hostName': 'dn2', 'port': 98.5}]                   | 29 | expected a port
          {'hostName': 'dn2:1', 'port': 2}]                    | 1  | different ports
          {'hostName': ['dn2']}]                               | 14 | expected a single value
          {'hostName': 2}]                                     | 14 | expected a name in quotes
          {'hostName': ''}]                                    | 14 | hostName cannot be ''
          {'port': 9866}]                                      | 1  | no hostName
          'dn2']                                               | 1  | expected an object
          {'hostName': 'dn2'}] []                              | 22 | more after the closing ]
          {'hostName': 'dn2' 'port': 1}]                       | 20 | not valid JSON
          ]                                                    | 1  | not valid JSON
          {'hostName': 'dn2'}                                  | 20 | ends in the middle
          """)
  void refusesAMistakeWithLineAndColumn(String secondLine, int column, String why) {
    assertThatThrownBy(() -> hosts.json("[{'hostName': 'dn1'},\r\n" + secondLine))
        .isInstanceOf(EbbException.class)
        .hasMessageStartingWith(
            hosts.dir().resolve("hosts.json") + ", line 2, column " + column + ": ")
        .hasMessageContaining(why);
  }

  @Test
  void refusesAnArrayCutShortAtAnyPoint() {
    String whole =
        "[{'hostName': 'dn1', 'port': 9866, 'upgradeDomain': null},\n{'hostName': 'dn2'}]";
    for (int length = 1; length < whole.length(); length++) {
      String cut = whole.substring(0, length);
      assertThatThrownBy(() -> hosts.json(cut), "%s", cut)
          .isInstanceOf(EbbException.class)
          .hasMessageMatching(".*, line [12], column \\d+: .*");
    }
  }

  @Test
  void warnsOnceOfALeavingHostThatIsUnknown() throws IOException {
    HostsLists lists =
        hosts.json("{'hostName': 'dn1'}\n{'adminState': 'DECOMMISSIONED',\n'hostName': 'dm2'}");
    assertThat(lists.warnings(NODES)).singleElement().asString().contains("line 3: dm2");
  }
}
