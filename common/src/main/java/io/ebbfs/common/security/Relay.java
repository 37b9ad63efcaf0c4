package io.ebbfs.common.security;

/**
 * Says that a call is made for an HTTP client.
 *
 * @param address the client's
 * @param voucher a namenode's own token, without which the address is not believed
 */
public record Relay(String address, String voucher) {
  @Override
  public String toString() {
    return address;
  }
}
