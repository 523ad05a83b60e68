package dev.quartet.internal.payload;

import com.fasterxml.jackson.annotation.JsonCreator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;

import org.springframework.util.ObjectUtils;

/**
 * Jackson's annotations, with the rules for enum constants that are stored by name.
 */
final class EnumNames extends JacksonAnnotationIntrospector {

	private static final long serialVersionUID = 1L;

	/** An enum that parses its own text may not know its names. */
	@Override
	public @Nullable String[] findEnumValues(MapperConfig<?> config, AnnotatedClass type, Enum<?>[] constants,
			@Nullable String[] defaults) {
		@Nullable String[] names = super.findEnumValues(config, type, constants, defaults);
		if (readsItself(type)) {
			for (int i = 0; i < constants.length; i++) {
				names[i] = (names[i] != null) ? names[i] : constants[i].toString();
			}
		}
		return names;
	}

	/** Quartet 0.1 stored a constant's {@code toString()}. */
	@Override
	public void findEnumAliases(MapperConfig<?> config, AnnotatedClass type, Enum<?>[] constants, String[][] aliases) {
		super.findEnumAliases(config, type, constants, aliases);
		for (int i = 0; i < constants.length; i++) {
			String text = constants[i].toString();
			if (text != null) {
				aliases[i] = ObjectUtils.addObjectToArray(aliases[i], text);
			}
		}
	}

	private static boolean readsItself(AnnotatedClass type) {
		return type.hasAnnotation(JsonDeserialize.class)
				|| type.getFactoryMethods().stream().anyMatch((method) -> method.hasAnnotation(JsonCreator.class));
	}

}
