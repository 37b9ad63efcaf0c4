/** gRPC servers and channels, and how errors cross them. */
@NullMarked
package io.ebbfs.common.rpc;

import org.jspecify.annotations.NullMarked;
