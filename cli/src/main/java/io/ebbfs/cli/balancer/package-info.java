/** The command that evens out how full the datanodes are. */
@NullMarked
package io.ebbfs.cli.balancer;

import org.jspecify.annotations.NullMarked;
