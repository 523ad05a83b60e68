package dev.quartet.internal.payload;

import java.math.BigDecimal;

import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.jdk.NumberDeserializers;

/**
 * Reads a fraction that is declared as {@code Object} or {@code Number}: as a
 * {@code Double}, unless that would round it.
 */
final class UntypedNumbers extends NumberDeserializers.NumberDeserializer {

	@SuppressWarnings("unchecked") // Jackson's class returns numbers, but says Object.
	static ValueDeserializer<Number> deserializer() {
		return (ValueDeserializer<Number>) (ValueDeserializer<?>) new UntypedNumbers();
	}

	@Override
	public Object deserialize(JsonParser parser, DeserializationContext context) {
		if (!parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
			return super.deserialize(parser, context);
		}
		String text = parser.getString();
		double nearest = Double.parseDouble(text);
		if (parser.isNaN()) {
			return nearest;
		}
		BigDecimal exact = new BigDecimal(text);
		if (Double.isFinite(nearest) && BigDecimal.valueOf(nearest).compareTo(exact) == 0) {
			return nearest;
		}
		return exact;
	}

}
