set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
# Without contraction, figures and charts come out the same on every processor.
add_compile_options(-Wall -Wextra -ffp-contract=off "-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.")
set(HPA_STRICT_WARNINGS
    -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings
    -Wstrict-prototypes -Wmissing-prototypes)
if(HPA_WERROR)
    add_compile_options(-Werror)
endif()

if(HPA_SANITIZE)
    add_compile_definitions(HPA_SANITIZED)
    add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()
if(HPA_BUILD_FUZZERS)
    add_compile_options(-fsanitize=fuzzer-no-link)
    add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endif()
