# Run with -P: writes OUTPUT, a C file that holds each of FILES as an hpa_text named after it.
set(source "#include \"report/templates.h\"\n")
foreach(path IN LISTS FILES)
    cmake_path(GET path FILENAME name)
    string(MAKE_C_IDENTIFIER "${name}" name)
    file(READ "${path}" hex HEX)
    string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
    string(APPEND source
        "static const unsigned char ${name}[] = {\n${bytes}};\n"
        "const hpa_text hpa_${name} = {(const char *)${name}, sizeof ${name}};\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}")
