package io.ebbfs.testcluster.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Records running JVMs into {@code dir}.
 *
 * @param agent async-profiler's library, which also sees native code and the kernel; without it,
 *     the JDK's flight recorder is used
 */
record Profiler(Path dir, @Nullable Path agent) {
  Profiler in(String name) {
    return new Profiler(dir.resolve(name), agent);
  }

  void start(ProcessHandle jvm) throws IOException, InterruptedException {
    if (agent == null) {
      Commands.jcmd(jvm, "JFR.start", "name=bench", "settings=profile");
    } else {
      tell(agent, jvm, "start,event=cpu,interval=2ms,threads");
    }
  }

  void stop(ProcessHandle jvm, String name) throws IOException, InterruptedException {
    Path file = Files.createDirectories(dir).resolve(name + (agent == null ? ".jfr" : ".stacks"));
    Files.deleteIfExists(file);
    String said =
        agent == null
            ? Commands.jcmd(jvm, "JFR.stop", "name=bench", "filename=\"" + file + '"')
            : tell(agent, jvm, "stop,collapsed,threads,file=" + file);
    if (Files.notExists(file)) {
      throw new IOException("No recording came from " + name + ":\n" + said);
    }
  }

  private static String tell(Path agent, ProcessHandle jvm, String order)
      throws IOException, InterruptedException {
    return Commands.jcmd(jvm, "JVMTI.agent_load", agent.toString(), '"' + order + '"');
  }
}
