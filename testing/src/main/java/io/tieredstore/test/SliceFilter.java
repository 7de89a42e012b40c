package io.tieredstore.test;

import io.tieredstore.repository.TieredRepository;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.test.context.filter.annotation.StandardAnnotationCustomizableTypeExcludeFilter;
import org.springframework.context.annotation.Bean;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.core.type.MethodMetadata;
import org.springframework.core.type.classreading.MetadataReader;
import org.springframework.core.type.classreading.MetadataReaderFactory;
import org.springframework.core.type.filter.AssignableTypeFilter;
import org.springframework.data.auditing.DateTimeProvider;
import org.springframework.data.domain.AuditorAware;

/** Keeps the application's components out, but for configuration that its repositories cannot do without. */
final class SliceFilter extends StandardAnnotationCustomizableTypeExcludeFilter<TieredTest> {
    private static final String REPOSITORY_API = TieredRepository.class.getPackageName() + ".";

    private static final List<Class<?>> AUDITING = List.of(AuditorAware.class, DateTimeProvider.class);

    SliceFilter(Class<?> testClass) {
        super(testClass);
    }

    @Override
    protected boolean isUseDefaultFilters() {
        return true;
    }

    @Override
    protected boolean defaultInclude(MetadataReader reader, MetadataReaderFactory readers) throws IOException {
        for (Class<?> needed : AUDITING) {
            if (new AssignableTypeFilter(needed).match(reader, readers)) {
                return true;
            }
        }
        AnnotationMetadata type = reader.getAnnotationMetadata();
        return Stream.concat(
                        type.getAnnotationTypes().stream(),
                        type.getAnnotatedMethods(Bean.class.getName()).stream().map(MethodMetadata::getReturnTypeName))
                .anyMatch(name -> name.startsWith(REPOSITORY_API)
                        || AUDITING.stream().map(Class::getName).anyMatch(name::equals));
    }
}
