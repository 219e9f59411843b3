# Chooses what to compile the kernels for. These are functions, since CMake's own modules read
# variables with names such as `architectures` from the scope that includes them.

# Cuda.cmake adds Hopper's machine code to this list, made from Ampere's PTX, so that the C++ is
# compiled only once. CMake has no name for that.
set(SHADEKILN_FROM_AMPERE 80-virtual)

# The compute capabilities of this machine's GPUs, as in 90.
function(shadekiln_present_gpus result)
  set(${result} "" PARENT_SCOPE)
  find_program(SHADEKILN_NVIDIA_SMI nvidia-smi)
  if(NOT SHADEKILN_NVIDIA_SMI)
    return()
  endif()
  execute_process(COMMAND ${SHADEKILN_NVIDIA_SMI} --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE answer ERROR_VARIABLE complaint RESULT_VARIABLE status TIMEOUT 30)
  # It prints its errors to stdout, and they hold version numbers.
  if(NOT status EQUAL 0 OR NOT answer MATCHES "^([0-9]+\\.[0-9][ \r\n]*)+$")
    string(STRIP "${answer}${complaint}" said)
    message(WARNING "nvidia-smi failed, so the build is for the common GPUs. It said: ${said}")
    return()
  endif()
  string(REPLACE "." "" answer "${answer}")
  string(REGEX MATCHALL "[0-9]+" cards "${answer}")
  set(${result} ${cards} PARENT_SCOPE)
endfunction()

function(shadekiln_choose_architectures result)
  if(SHADEKILN_ALL_GPUS)
    set(chosen 75 80-real 90-real)
    if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
      list(APPEND chosen 100-real 120-real)
    endif()
    set(${result} ${chosen} PARENT_SCOPE)
    return()
  endif()

  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-arch OUTPUT_VARIABLE listed)
  string(REGEX MATCHALL "[0-9]+" known "${listed}")
  list(SORT known COMPARE NATURAL)
  shadekiln_present_gpus(cards)
  set(chosen "")
  foreach(card IN LISTS cards)
    set(nearest "")
    foreach(candidate IN LISTS known)
      if(candidate LESS_EQUAL card)
        set(nearest ${candidate})
      endif()
    endforeach()
    if(card LESS 75 OR NOT nearest)
      message(WARNING "A GPU of architecture sm_${card} is too old, and will not be used: "
                      "Shadekiln needs Turing (sm_75) or later.")
    elseif(nearest EQUAL card)
      list(APPEND chosen ${card})
    else()
      message(WARNING "CUDA ${CUDAToolkit_VERSION} does not know the GPU's architecture, "
                      "sm_${card}. The driver will compile the code of sm_${nearest} for it, "
                      "at the first run.")
      list(APPEND chosen ${nearest}-virtual)
    endif()
  endforeach()
  list(REMOVE_DUPLICATES chosen)
  if(NOT chosen AND SHADEKILN_QUICK_BUILD)
    set(chosen ${SHADEKILN_FROM_AMPERE})
  elseif(NOT chosen)
    # Machine code for Ampere, Ada and Hopper; the driver compiles the PTX for any other card.
    set(chosen 75-virtual 80-real 90-real)
  endif()
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()
