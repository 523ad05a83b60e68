/**
 * Payloads and results as JSON, and the check that they arrive as they were sent.
 */
@NullMarked
package dev.quartet.internal.payload;

import org.jspecify.annotations.NullMarked;
