/** The record of admin actions, and telling others of them. */
@NullMarked
package io.ebbfs.namenode.events;

import org.jspecify.annotations.NullMarked;
