/**
 * The record of every attempt.
 */
@NullMarked
package dev.quartet.internal.history;

import org.jspecify.annotations.NullMarked;
