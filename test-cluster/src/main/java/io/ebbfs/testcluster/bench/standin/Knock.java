package io.ebbfs.testcluster.bench.standin;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;

/** Tries a port. A real client that is turned away spends much more, and then sleeps. */
public final class Knock {
  private Knock() {}

  public static boolean isAnswered(HostAndPort address) {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(new InetSocketAddress(address.getHost(), address.getPort()));
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }
}
