/**
 * The record of every attempt.
 */
@NullMarked
package dev.quartet.history;

import org.jspecify.annotations.NullMarked;
