/** What operators ask of nodes by command: each a plain decision, behind one blocking shell. */
@NullMarked
package io.ebbfs.namenode.commands;

import org.jspecify.annotations.NullMarked;
