package io.ebbfs.common.security;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.proto.Access.Role;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The token that a caller shows to the namenode. It is asked for at each call. */
@FunctionalInterface
public interface Credential {
  String TOKEN_FILE_VARIABLE = "EBB_TOKEN_FILE";

  String token() throws EbbException;

  /** Present if the token is another's, for whom the call is passed on. */
  default Optional<Relay> relay() throws EbbException {
    return Optional.empty();
  }

  /** The token in the file that EBB_TOKEN_FILE names, else that of the conf directory. */
  static Credential ofUser(Config config) {
    return ofUser(config, System.getenv(), Path.of(""));
  }

  static Credential ofUser(Config config, Map<String, String> environment, Path workingDir) {
    String named = environment.getOrDefault(TOKEN_FILE_VARIABLE, "");
    return in(named.isEmpty() ? Secrets.of(config).token() : workingDir.resolve(named));
  }

  /** It is read at the first call, and again whenever it changes. */
  static Credential in(Path file) {
    return new Reread<>(file, TokenFile::read)::get;
  }

  /** For a daemon on a namenode's host, which has the keys and so needs no token that can lapse. */
  static Credential selfSigned(Keyring keys, String name, Role role) {
    return new SelfSigned(keys, name, role);
  }
}
