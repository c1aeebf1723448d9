# `cpack` in the build directory leaves an archive, and on Debian a .deb, in packages/.
string(TOLOWER "${CMAKE_SYSTEM_NAME}" package_system)
string(REGEX REPLACE "^(x86_64|AMD64)$" amd64 package_processor "${CMAKE_SYSTEM_PROCESSOR}")
string(REPLACE aarch64 arm64 package_processor "${package_processor}")

# Debian's versions start with a digit, and one with a tilde comes before the one without.
string(REGEX REPLACE "^v([0-9])" "\\1" package_version "${TMA1_VERSION}")
string(REGEX REPLACE "[^A-Za-z0-9.+]" "~" package_version "${package_version}")
if(NOT package_version MATCHES "^[0-9]")
    set(package_version "0~${package_version}")
endif()

set(CPACK_PACKAGE_NAME tma1)
set(CPACK_PACKAGE_VERSION "${package_version}")
set(CPACK_PACKAGE_CONTACT "The tma1 authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "count and show what AI coding agents do")
set(CPACK_PACKAGE_DESCRIPTION
    "A local daemon that reads what coding agents write to disk, counts every model
call once, and shows what they did and what it cost. Each user starts their own
with 'tma1 service install'.")
set(CPACK_PACKAGE_FILE_NAME "tma1-server-${package_system}-${package_processor}")
set(CPACK_PACKAGE_DIRECTORY "${CMAKE_BINARY_DIR}/packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/package_layout.cmake")
set(CPACK_POST_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/package_checksum.cmake")

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, tzdata")
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)

include(CPack)
