package dev.quartet.internal.payload;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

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

	private static final String NAME_MARK = "name:";

	/**
	 * An enum that parses its own text may not know its names. And a name that is another
	 * constant's text is marked, because that is how Quartet 0.1 stored the other one.
	 */
	@Override
	public @Nullable String[] findEnumValues(MapperConfig<?> config, AnnotatedClass type, Enum<?>[] constants,
			@Nullable String[] defaults) {
		@Nullable String[] names = super.findEnumValues(config, type, constants, defaults);
		boolean readsItself = readsItself(type);
		Set<String> texts = Arrays.stream(constants).map(Enum::toString).collect(Collectors.toSet());
		for (int i = 0; i < constants.length; i++) {
			String name = constants[i].name();
			if (names[i] == null && readsItself) {
				names[i] = constants[i].toString();
			}
			else if (names[i] == null && texts.contains(name) && !name.equals(constants[i].toString())) {
				names[i] = NAME_MARK + name;
			}
		}
		return names;
	}

	/** Quartet 0.1 stored a constant's {@code toString()}. */
	@Override
	public void findEnumAliases(MapperConfig<?> config, AnnotatedClass type, Enum<?>[] constants, String[][] aliases) {
		super.findEnumAliases(config, type, constants, aliases);
		for (int i = 0; i < constants.length; i++) {
			aliases[i] = ObjectUtils.addObjectToArray(aliases[i], NAME_MARK + constants[i].name());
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
