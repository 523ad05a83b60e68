/**
 * What the API answers, put together from the node's summaries.
 */
@NullMarked
package dev.quartet.dashboard.internal.view;

import org.jspecify.annotations.NullMarked;
