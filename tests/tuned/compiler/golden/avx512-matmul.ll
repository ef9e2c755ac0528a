define i32 @matmul(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1, ptr noalias %tensor2, ptr noalias %tensor3) nounwind {
%v1 = alloca [1024 x float], align 64
%v2 = alloca [1 x i64], align 64
%v10 = alloca [1 x i64], align 64
%v34 = alloca [1 x i64], align 64
%v43 = alloca [1 x i64], align 64
%v46 = alloca [1 x i64], align 64
%v63 = alloca [1 x i64], align 64
%v112 = alloca [1 x i64], align 64
%v303 = alloca [1 x i64], align 64
%v348 = alloca [1 x i64], align 64
call void @llvm.x86.ldtilecfg(ptr @tiles)
store i64 0, ptr %v2, align 1
br label %v3
v3:
%v4 = load i64, ptr %v2, align 1
%v5 = mul i64 %v4, 176
%v6 = getelementptr float, ptr %scratch, i64 %v5
%v7 = icmp sge i64 %v4, 0
%v8 = icmp slt i64 %v4, 71
%v9 = and i1 %v7, %v8
store i64 0, ptr %v10, align 1
br label %v11
v11:
%v12 = load i64, ptr %v10, align 1
%v13 = mul i64 %v12, 32
%v14 = getelementptr i16, ptr %v6, i64 %v13
%v15 = mul i64 %v4, 328
%v16 = add i64 %v15, %v13
%v17 = getelementptr float, ptr %tensor0, i64 %v16
%v18 = load <32 x float>, ptr %v17, align 1
%v19 = fptrunc <32 x float> %v18 to <32 x bfloat>
%v20 = bitcast <32 x bfloat> %v19 to <32 x i16>
store <32 x i16> %v20, ptr %v14, align 1
%v21 = add i64 %v12, 1
store i64 %v21, ptr %v10, align 1
%v22 = icmp slt i64 %v21, 10
br i1 %v22, label %v11, label %v23, !llvm.loop !0
v23:
%v24 = getelementptr i16, ptr %v6, i64 320
%v25 = mul i64 %v4, 328
%v26 = add i64 %v25, 320
%v27 = getelementptr float, ptr %tensor0, i64 %v26
%v28 = load <8 x float>, ptr %v27, align 1
%v29 = fptrunc <8 x float> %v28 to <8 x bfloat>
%v30 = bitcast <8 x bfloat> %v29 to <8 x i16>
store <8 x i16> %v30, ptr %v24, align 1
%v31 = add i64 %v4, 1
store i64 %v31, ptr %v2, align 1
%v32 = icmp slt i64 %v31, 71
br i1 %v32, label %v3, label %v33, !llvm.loop !1
v33:
store i64 0, ptr %v34, align 1
br label %v35
v35:
%v36 = load i64, ptr %v34, align 1
%v37 = mul i64 %v36, 176
%v38 = getelementptr float, ptr %scratch, i64 %v37
%v39 = getelementptr i16, ptr %v38, i64 328
store <24 x i16> <i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0>, ptr %v39, align 1
%v40 = add i64 %v36, 1
store i64 %v40, ptr %v34, align 1
%v41 = icmp slt i64 %v40, 71
br i1 %v41, label %v35, label %v42, !llvm.loop !2
v42:
store i64 0, ptr %v43, align 1
br label %v44
v44:
%v45 = load i64, ptr %v43, align 1
store i64 0, ptr %v46, align 1
br label %v47
v47:
%v48 = load i64, ptr %v46, align 1
%v49 = mul i64 %v48, 32
%v50 = mul i64 %v45, 22528
%v51 = getelementptr i8, ptr %tensor1, i64 %v50
%v52 = mul i64 %v48, 7510
%v53 = add i64 %v52, 22528
%v54 = getelementptr i8, ptr %v51, i64 %v53
%v55 = getelementptr float, ptr %v1, i64 16
%v56 = getelementptr float, ptr %v1, i64 512
%v57 = getelementptr float, ptr %v1, i64 528
call void @llvm.x86.tilezero(i8 0)
call void @llvm.x86.tilezero(i8 1)
call void @llvm.x86.tilezero(i8 2)
call void @llvm.x86.tilezero(i8 3)
%v58 = mul i64 %v49, 176
%v59 = getelementptr float, ptr %scratch, i64 %v58
%v60 = add i64 %v49, 16
%v61 = mul i64 %v60, 176
%v62 = getelementptr float, ptr %scratch, i64 %v61
store i64 0, ptr %v63, align 1
br label %v64
v64:
%v65 = load i64, ptr %v63, align 1
%v66 = mul i64 %v65, 683
%v67 = getelementptr i8, ptr %v54, i64 %v66
call void @llvm.prefetch.p0(ptr %v67, i32 0, i32 2, i32 1)
%v68 = mul i64 %v65, 683
%v69 = add i64 %v68, 64
%v70 = getelementptr i8, ptr %v54, i64 %v69
call void @llvm.prefetch.p0(ptr %v70, i32 0, i32 2, i32 1)
%v71 = mul i64 %v65, 683
%v72 = add i64 %v71, 128
%v73 = getelementptr i8, ptr %v54, i64 %v72
call void @llvm.prefetch.p0(ptr %v73, i32 0, i32 2, i32 1)
%v74 = mul i64 %v65, 683
%v75 = add i64 %v74, 192
%v76 = getelementptr i8, ptr %v54, i64 %v75
call void @llvm.prefetch.p0(ptr %v76, i32 0, i32 2, i32 1)
%v77 = mul i64 %v65, 683
%v78 = add i64 %v77, 256
%v79 = getelementptr i8, ptr %v54, i64 %v78
call void @llvm.prefetch.p0(ptr %v79, i32 0, i32 2, i32 1)
%v80 = mul i64 %v65, 683
%v81 = add i64 %v80, 320
%v82 = getelementptr i8, ptr %v54, i64 %v81
call void @llvm.prefetch.p0(ptr %v82, i32 0, i32 2, i32 1)
%v83 = mul i64 %v65, 683
%v84 = add i64 %v83, 384
%v85 = getelementptr i8, ptr %v54, i64 %v84
call void @llvm.prefetch.p0(ptr %v85, i32 0, i32 2, i32 1)
%v86 = mul i64 %v65, 683
%v87 = add i64 %v86, 448
%v88 = getelementptr i8, ptr %v54, i64 %v87
call void @llvm.prefetch.p0(ptr %v88, i32 0, i32 2, i32 1)
%v89 = mul i64 %v65, 683
%v90 = add i64 %v89, 512
%v91 = getelementptr i8, ptr %v54, i64 %v90
call void @llvm.prefetch.p0(ptr %v91, i32 0, i32 2, i32 1)
%v92 = mul i64 %v65, 683
%v93 = add i64 %v92, 576
%v94 = getelementptr i8, ptr %v54, i64 %v93
call void @llvm.prefetch.p0(ptr %v94, i32 0, i32 2, i32 1)
%v95 = mul i64 %v65, 683
%v96 = add i64 %v95, 640
%v97 = getelementptr i8, ptr %v54, i64 %v96
call void @llvm.prefetch.p0(ptr %v97, i32 0, i32 2, i32 1)
%v98 = mul i64 %v65, 16
%v99 = mul i64 %v65, 16
%v100 = mul i64 %v99, 32
%v101 = mul i64 %v100, 4
%v102 = getelementptr i8, ptr %v51, i64 %v101
%v103 = getelementptr float, ptr %v59, i64 %v98
call void @llvm.x86.tileloadd64(i8 4, ptr %v103, i64 704)
call void @llvm.x86.tileloadd64(i8 6, ptr %v102, i64 128)
call void @llvm.x86.tdpbf16ps(i8 0, i8 4, i8 6)
%v104 = getelementptr i8, ptr %v102, i64 64
call void @llvm.x86.tileloadd64(i8 7, ptr %v104, i64 128)
call void @llvm.x86.tdpbf16ps(i8 1, i8 4, i8 7)
%v105 = getelementptr float, ptr %v62, i64 %v98
call void @llvm.x86.tileloadd64(i8 5, ptr %v105, i64 704)
call void @llvm.x86.tdpbf16ps(i8 2, i8 5, i8 6)
call void @llvm.x86.tdpbf16ps(i8 3, i8 5, i8 7)
%v106 = add i64 %v65, 1
store i64 %v106, ptr %v63, align 1
%v107 = icmp slt i64 %v106, 11
br i1 %v107, label %v64, label %v108, !llvm.loop !3
v108:
call void @llvm.x86.tilestored64(i8 0, ptr %v1, i64 128)
call void @llvm.x86.tilestored64(i8 1, ptr %v55, i64 128)
call void @llvm.x86.tilestored64(i8 2, ptr %v56, i64 128)
call void @llvm.x86.tilestored64(i8 3, ptr %v57, i64 128)
%v109 = sub i64 71, %v49
%v110 = icmp sgt i64 %v109, 32
%v111 = select i1 %v110, i64 32, i64 %v109
store i64 0, ptr %v112, align 1
%v113 = icmp sgt i64 %v111, 0
br i1 %v113, label %v114, label %v115
v114:
br label %v116
v116:
%v117 = load i64, ptr %v112, align 1
%v118 = add i64 %v49, %v117
%v119 = icmp slt i64 %v45, 3
br i1 %v119, label %v120, label %v121
v120:
%v122 = mul i64 %v117, 32
%v123 = getelementptr float, ptr %v1, i64 %v122
%v124 = load <16 x float>, ptr %v123, align 1
%v125 = mul i64 %v45, 32
%v126 = getelementptr float, ptr %tensor2, i64 %v125
%v127 = load <16 x float>, ptr %v126, align 1
%v128 = fadd contract <16 x float> %v124, %v127
%v129 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v130 = shufflevector <16 x float> %v129, <16 x float> %v129, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v131 = fmul contract <16 x float> %v128, %v130
%v132 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v131)
%v133 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v134 = shufflevector <16 x float> %v133, <16 x float> %v133, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v135 = fmul contract <16 x float> %v128, %v134
%v136 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v135)
%v137 = fcmp olt <16 x float> %v136, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v138 = select <16 x i1> %v137, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v136
%v139 = fcmp ogt <16 x float> %v138, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v140 = select <16 x i1> %v139, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v138
%v141 = fmul contract <16 x float> %v140, %v140
%v142 = fmul contract <16 x float> %v141, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v143 = fadd contract <16 x float> %v142, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v144 = fmul contract <16 x float> %v143, %v141
%v145 = fadd contract <16 x float> %v144, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v146 = fmul contract <16 x float> %v145, %v141
%v147 = fadd contract <16 x float> %v146, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v148 = fmul contract <16 x float> %v147, %v141
%v149 = fadd contract <16 x float> %v148, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v150 = fmul contract <16 x float> %v149, %v141
%v151 = fadd contract <16 x float> %v150, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v152 = fmul contract <16 x float> %v140, %v151
%v153 = fmul contract <16 x float> %v141, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v154 = fadd contract <16 x float> %v153, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v155 = fmul contract <16 x float> %v154, %v141
%v156 = fadd contract <16 x float> %v155, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v157 = fmul contract <16 x float> %v156, %v141
%v158 = fadd contract <16 x float> %v157, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v159 = fmul contract <16 x float> %v158, %v141
%v160 = fadd contract <16 x float> %v159, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v161 = fmul contract <16 x float> %v160, %v141
%v162 = fadd contract <16 x float> %v161, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v163 = fdiv <16 x float> %v152, %v162
%v164 = fcmp olt <16 x float> %v163, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v165 = select <16 x i1> %v164, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v163
%v166 = fcmp ogt <16 x float> %v165, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v167 = select <16 x i1> %v166, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v165
%v168 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v169 = shufflevector <16 x float> %v168, <16 x float> %v168, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v170 = fadd contract <16 x float> %v167, %v169
%v171 = fmul contract <16 x float> %v132, %v170
%v172 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v171)
%v173 = mul i64 %v118, 101
%v174 = add i64 %v173, %v125
%v175 = getelementptr float, ptr %tensor3, i64 %v174
store <16 x float> %v172, ptr %v175, align 1
br label %v121
v121:
%v176 = icmp sge i64 %v45, 3
br i1 %v176, label %v177, label %v178
v177:
%v179 = mul i64 %v117, 32
%v180 = getelementptr float, ptr %v1, i64 %v179
%v181 = load <5 x float>, ptr %v180, align 1
%v182 = mul i64 %v45, 32
%v183 = getelementptr float, ptr %tensor2, i64 %v182
%v184 = load <5 x float>, ptr %v183, align 1
%v185 = fadd contract <5 x float> %v181, %v184
%v186 = insertelement <5 x float> poison, float 0x3fe0000000000000, i32 0
%v187 = shufflevector <5 x float> %v186, <5 x float> %v186, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v188 = fmul contract <5 x float> %v185, %v187
%v189 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v188)
%v190 = insertelement <5 x float> poison, float 0x3fe6a09e60000000, i32 0
%v191 = shufflevector <5 x float> %v190, <5 x float> %v190, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v192 = fmul contract <5 x float> %v185, %v191
%v193 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v192)
%v194 = fcmp olt <5 x float> %v193, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v195 = select <5 x i1> %v194, <5 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <5 x float> %v193
%v196 = fcmp ogt <5 x float> %v195, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v197 = select <5 x i1> %v196, <5 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <5 x float> %v195
%v198 = fmul contract <5 x float> %v197, %v197
%v199 = fmul contract <5 x float> %v198, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v200 = fadd contract <5 x float> %v199, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v201 = fmul contract <5 x float> %v200, %v198
%v202 = fadd contract <5 x float> %v201, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v203 = fmul contract <5 x float> %v202, %v198
%v204 = fadd contract <5 x float> %v203, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v205 = fmul contract <5 x float> %v204, %v198
%v206 = fadd contract <5 x float> %v205, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v207 = fmul contract <5 x float> %v206, %v198
%v208 = fadd contract <5 x float> %v207, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v209 = fmul contract <5 x float> %v197, %v208
%v210 = fmul contract <5 x float> %v198, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v211 = fadd contract <5 x float> %v210, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v212 = fmul contract <5 x float> %v211, %v198
%v213 = fadd contract <5 x float> %v212, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v214 = fmul contract <5 x float> %v213, %v198
%v215 = fadd contract <5 x float> %v214, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v216 = fmul contract <5 x float> %v215, %v198
%v217 = fadd contract <5 x float> %v216, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v218 = fmul contract <5 x float> %v217, %v198
%v219 = fadd contract <5 x float> %v218, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v220 = fdiv <5 x float> %v209, %v219
%v221 = fcmp olt <5 x float> %v220, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v222 = select <5 x i1> %v221, <5 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <5 x float> %v220
%v223 = fcmp ogt <5 x float> %v222, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v224 = select <5 x i1> %v223, <5 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <5 x float> %v222
%v225 = insertelement <5 x float> poison, float 0x3ff0000000000000, i32 0
%v226 = shufflevector <5 x float> %v225, <5 x float> %v225, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v227 = fadd contract <5 x float> %v224, %v226
%v228 = fmul contract <5 x float> %v189, %v227
%v229 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v228)
%v230 = mul i64 %v118, 101
%v231 = add i64 %v230, %v182
%v232 = getelementptr float, ptr %tensor3, i64 %v231
store <5 x float> %v229, ptr %v232, align 1
br label %v178
v178:
%v233 = icmp slt i64 %v45, 3
br i1 %v233, label %v234, label %v235
v234:
%v236 = mul i64 %v117, 32
%v237 = add i64 %v236, 16
%v238 = getelementptr float, ptr %v1, i64 %v237
%v239 = load <16 x float>, ptr %v238, align 1
%v240 = mul i64 %v45, 32
%v241 = add i64 %v240, 16
%v242 = getelementptr float, ptr %tensor2, i64 %v241
%v243 = load <16 x float>, ptr %v242, align 1
%v244 = fadd contract <16 x float> %v239, %v243
%v245 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v246 = shufflevector <16 x float> %v245, <16 x float> %v245, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v247 = fmul contract <16 x float> %v244, %v246
%v248 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v247)
%v249 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v250 = shufflevector <16 x float> %v249, <16 x float> %v249, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v251 = fmul contract <16 x float> %v244, %v250
%v252 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v251)
%v253 = fcmp olt <16 x float> %v252, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v254 = select <16 x i1> %v253, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v252
%v255 = fcmp ogt <16 x float> %v254, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v256 = select <16 x i1> %v255, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v254
%v257 = fmul contract <16 x float> %v256, %v256
%v258 = fmul contract <16 x float> %v257, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v259 = fadd contract <16 x float> %v258, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v260 = fmul contract <16 x float> %v259, %v257
%v261 = fadd contract <16 x float> %v260, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v262 = fmul contract <16 x float> %v261, %v257
%v263 = fadd contract <16 x float> %v262, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v264 = fmul contract <16 x float> %v263, %v257
%v265 = fadd contract <16 x float> %v264, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v266 = fmul contract <16 x float> %v265, %v257
%v267 = fadd contract <16 x float> %v266, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v268 = fmul contract <16 x float> %v256, %v267
%v269 = fmul contract <16 x float> %v257, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v270 = fadd contract <16 x float> %v269, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v271 = fmul contract <16 x float> %v270, %v257
%v272 = fadd contract <16 x float> %v271, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v273 = fmul contract <16 x float> %v272, %v257
%v274 = fadd contract <16 x float> %v273, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v275 = fmul contract <16 x float> %v274, %v257
%v276 = fadd contract <16 x float> %v275, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v277 = fmul contract <16 x float> %v276, %v257
%v278 = fadd contract <16 x float> %v277, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v279 = fdiv <16 x float> %v268, %v278
%v280 = fcmp olt <16 x float> %v279, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v281 = select <16 x i1> %v280, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v279
%v282 = fcmp ogt <16 x float> %v281, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v283 = select <16 x i1> %v282, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v281
%v284 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v285 = shufflevector <16 x float> %v284, <16 x float> %v284, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v286 = fadd contract <16 x float> %v283, %v285
%v287 = fmul contract <16 x float> %v248, %v286
%v288 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v287)
%v289 = mul i64 %v118, 101
%v290 = add i64 %v289, %v241
%v291 = getelementptr float, ptr %tensor3, i64 %v290
store <16 x float> %v288, ptr %v291, align 1
br label %v235
v235:
%v292 = add i64 %v117, 1
store i64 %v292, ptr %v112, align 1
%v293 = icmp slt i64 %v292, %v111
br i1 %v293, label %v116, label %v294, !llvm.loop !4
v294:
br label %v115
v115:
%v295 = add i64 %v48, 1
store i64 %v295, ptr %v46, align 1
%v296 = icmp slt i64 %v295, 2
br i1 %v296, label %v47, label %v297, !llvm.loop !5
v297:
%v298 = mul i64 %v45, 22528
%v299 = getelementptr i8, ptr %tensor1, i64 %v298
%v300 = getelementptr i8, ptr %v299, i64 37548
%v301 = getelementptr float, ptr %v1, i64 16
call void @llvm.x86.tilezero(i8 0)
call void @llvm.x86.tilezero(i8 1)
%v302 = getelementptr float, ptr %scratch, i64 11264
store i64 0, ptr %v303, align 1
br label %v304
v304:
%v305 = load i64, ptr %v303, align 1
%v306 = mul i64 %v305, 683
%v307 = getelementptr i8, ptr %v300, i64 %v306
call void @llvm.prefetch.p0(ptr %v307, i32 0, i32 2, i32 1)
%v308 = mul i64 %v305, 683
%v309 = add i64 %v308, 64
%v310 = getelementptr i8, ptr %v300, i64 %v309
call void @llvm.prefetch.p0(ptr %v310, i32 0, i32 2, i32 1)
%v311 = mul i64 %v305, 683
%v312 = add i64 %v311, 128
%v313 = getelementptr i8, ptr %v300, i64 %v312
call void @llvm.prefetch.p0(ptr %v313, i32 0, i32 2, i32 1)
%v314 = mul i64 %v305, 683
%v315 = add i64 %v314, 192
%v316 = getelementptr i8, ptr %v300, i64 %v315
call void @llvm.prefetch.p0(ptr %v316, i32 0, i32 2, i32 1)
%v317 = mul i64 %v305, 683
%v318 = add i64 %v317, 256
%v319 = getelementptr i8, ptr %v300, i64 %v318
call void @llvm.prefetch.p0(ptr %v319, i32 0, i32 2, i32 1)
%v320 = mul i64 %v305, 683
%v321 = add i64 %v320, 320
%v322 = getelementptr i8, ptr %v300, i64 %v321
call void @llvm.prefetch.p0(ptr %v322, i32 0, i32 2, i32 1)
%v323 = mul i64 %v305, 683
%v324 = add i64 %v323, 384
%v325 = getelementptr i8, ptr %v300, i64 %v324
call void @llvm.prefetch.p0(ptr %v325, i32 0, i32 2, i32 1)
%v326 = mul i64 %v305, 683
%v327 = add i64 %v326, 448
%v328 = getelementptr i8, ptr %v300, i64 %v327
call void @llvm.prefetch.p0(ptr %v328, i32 0, i32 2, i32 1)
%v329 = mul i64 %v305, 683
%v330 = add i64 %v329, 512
%v331 = getelementptr i8, ptr %v300, i64 %v330
call void @llvm.prefetch.p0(ptr %v331, i32 0, i32 2, i32 1)
%v332 = mul i64 %v305, 683
%v333 = add i64 %v332, 576
%v334 = getelementptr i8, ptr %v300, i64 %v333
call void @llvm.prefetch.p0(ptr %v334, i32 0, i32 2, i32 1)
%v335 = mul i64 %v305, 683
%v336 = add i64 %v335, 640
%v337 = getelementptr i8, ptr %v300, i64 %v336
call void @llvm.prefetch.p0(ptr %v337, i32 0, i32 2, i32 1)
%v338 = mul i64 %v305, 16
%v339 = mul i64 %v305, 16
%v340 = mul i64 %v339, 32
%v341 = mul i64 %v340, 4
%v342 = getelementptr i8, ptr %v299, i64 %v341
%v343 = getelementptr float, ptr %v302, i64 %v338
call void @llvm.x86.tileloadd64(i8 4, ptr %v343, i64 704)
call void @llvm.x86.tileloadd64(i8 6, ptr %v342, i64 128)
call void @llvm.x86.tdpbf16ps(i8 0, i8 4, i8 6)
%v344 = getelementptr i8, ptr %v342, i64 64
call void @llvm.x86.tileloadd64(i8 7, ptr %v344, i64 128)
call void @llvm.x86.tdpbf16ps(i8 1, i8 4, i8 7)
%v345 = add i64 %v305, 1
store i64 %v345, ptr %v303, align 1
%v346 = icmp slt i64 %v345, 11
br i1 %v346, label %v304, label %v347, !llvm.loop !6
v347:
call void @llvm.x86.tilestored64(i8 0, ptr %v1, i64 128)
call void @llvm.x86.tilestored64(i8 1, ptr %v301, i64 128)
store i64 0, ptr %v348, align 1
br label %v349
v349:
%v350 = load i64, ptr %v348, align 1
%v351 = add i64 %v350, 64
%v352 = icmp slt i64 %v45, 3
br i1 %v352, label %v353, label %v354
v353:
%v355 = mul i64 %v350, 32
%v356 = getelementptr float, ptr %v1, i64 %v355
%v357 = load <16 x float>, ptr %v356, align 1
%v358 = mul i64 %v45, 32
%v359 = getelementptr float, ptr %tensor2, i64 %v358
%v360 = load <16 x float>, ptr %v359, align 1
%v361 = fadd contract <16 x float> %v357, %v360
%v362 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v363 = shufflevector <16 x float> %v362, <16 x float> %v362, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v364 = fmul contract <16 x float> %v361, %v363
%v365 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v364)
%v366 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v367 = shufflevector <16 x float> %v366, <16 x float> %v366, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v368 = fmul contract <16 x float> %v361, %v367
%v369 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v368)
%v370 = fcmp olt <16 x float> %v369, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v371 = select <16 x i1> %v370, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v369
%v372 = fcmp ogt <16 x float> %v371, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v373 = select <16 x i1> %v372, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v371
%v374 = fmul contract <16 x float> %v373, %v373
%v375 = fmul contract <16 x float> %v374, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v376 = fadd contract <16 x float> %v375, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v377 = fmul contract <16 x float> %v376, %v374
%v378 = fadd contract <16 x float> %v377, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v379 = fmul contract <16 x float> %v378, %v374
%v380 = fadd contract <16 x float> %v379, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v381 = fmul contract <16 x float> %v380, %v374
%v382 = fadd contract <16 x float> %v381, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v383 = fmul contract <16 x float> %v382, %v374
%v384 = fadd contract <16 x float> %v383, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v385 = fmul contract <16 x float> %v373, %v384
%v386 = fmul contract <16 x float> %v374, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v387 = fadd contract <16 x float> %v386, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v388 = fmul contract <16 x float> %v387, %v374
%v389 = fadd contract <16 x float> %v388, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v390 = fmul contract <16 x float> %v389, %v374
%v391 = fadd contract <16 x float> %v390, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v392 = fmul contract <16 x float> %v391, %v374
%v393 = fadd contract <16 x float> %v392, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v394 = fmul contract <16 x float> %v393, %v374
%v395 = fadd contract <16 x float> %v394, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v396 = fdiv <16 x float> %v385, %v395
%v397 = fcmp olt <16 x float> %v396, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v398 = select <16 x i1> %v397, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v396
%v399 = fcmp ogt <16 x float> %v398, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v400 = select <16 x i1> %v399, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v398
%v401 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v402 = shufflevector <16 x float> %v401, <16 x float> %v401, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v403 = fadd contract <16 x float> %v400, %v402
%v404 = fmul contract <16 x float> %v365, %v403
%v405 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v404)
%v406 = mul i64 %v351, 101
%v407 = add i64 %v406, %v358
%v408 = getelementptr float, ptr %tensor3, i64 %v407
store <16 x float> %v405, ptr %v408, align 1
br label %v354
v354:
%v409 = icmp sge i64 %v45, 3
br i1 %v409, label %v410, label %v411
v410:
%v412 = mul i64 %v350, 32
%v413 = getelementptr float, ptr %v1, i64 %v412
%v414 = load <5 x float>, ptr %v413, align 1
%v415 = mul i64 %v45, 32
%v416 = getelementptr float, ptr %tensor2, i64 %v415
%v417 = load <5 x float>, ptr %v416, align 1
%v418 = fadd contract <5 x float> %v414, %v417
%v419 = insertelement <5 x float> poison, float 0x3fe0000000000000, i32 0
%v420 = shufflevector <5 x float> %v419, <5 x float> %v419, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v421 = fmul contract <5 x float> %v418, %v420
%v422 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v421)
%v423 = insertelement <5 x float> poison, float 0x3fe6a09e60000000, i32 0
%v424 = shufflevector <5 x float> %v423, <5 x float> %v423, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v425 = fmul contract <5 x float> %v418, %v424
%v426 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v425)
%v427 = fcmp olt <5 x float> %v426, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v428 = select <5 x i1> %v427, <5 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <5 x float> %v426
%v429 = fcmp ogt <5 x float> %v428, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v430 = select <5 x i1> %v429, <5 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <5 x float> %v428
%v431 = fmul contract <5 x float> %v430, %v430
%v432 = fmul contract <5 x float> %v431, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v433 = fadd contract <5 x float> %v432, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v434 = fmul contract <5 x float> %v433, %v431
%v435 = fadd contract <5 x float> %v434, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v436 = fmul contract <5 x float> %v435, %v431
%v437 = fadd contract <5 x float> %v436, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v438 = fmul contract <5 x float> %v437, %v431
%v439 = fadd contract <5 x float> %v438, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v440 = fmul contract <5 x float> %v439, %v431
%v441 = fadd contract <5 x float> %v440, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v442 = fmul contract <5 x float> %v430, %v441
%v443 = fmul contract <5 x float> %v431, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v444 = fadd contract <5 x float> %v443, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v445 = fmul contract <5 x float> %v444, %v431
%v446 = fadd contract <5 x float> %v445, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v447 = fmul contract <5 x float> %v446, %v431
%v448 = fadd contract <5 x float> %v447, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v449 = fmul contract <5 x float> %v448, %v431
%v450 = fadd contract <5 x float> %v449, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v451 = fmul contract <5 x float> %v450, %v431
%v452 = fadd contract <5 x float> %v451, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v453 = fdiv <5 x float> %v442, %v452
%v454 = fcmp olt <5 x float> %v453, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v455 = select <5 x i1> %v454, <5 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <5 x float> %v453
%v456 = fcmp ogt <5 x float> %v455, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v457 = select <5 x i1> %v456, <5 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <5 x float> %v455
%v458 = insertelement <5 x float> poison, float 0x3ff0000000000000, i32 0
%v459 = shufflevector <5 x float> %v458, <5 x float> %v458, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v460 = fadd contract <5 x float> %v457, %v459
%v461 = fmul contract <5 x float> %v422, %v460
%v462 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v461)
%v463 = mul i64 %v351, 101
%v464 = add i64 %v463, %v415
%v465 = getelementptr float, ptr %tensor3, i64 %v464
store <5 x float> %v462, ptr %v465, align 1
br label %v411
v411:
%v466 = icmp slt i64 %v45, 3
br i1 %v466, label %v467, label %v468
v467:
%v469 = mul i64 %v350, 32
%v470 = add i64 %v469, 16
%v471 = getelementptr float, ptr %v1, i64 %v470
%v472 = load <16 x float>, ptr %v471, align 1
%v473 = mul i64 %v45, 32
%v474 = add i64 %v473, 16
%v475 = getelementptr float, ptr %tensor2, i64 %v474
%v476 = load <16 x float>, ptr %v475, align 1
%v477 = fadd contract <16 x float> %v472, %v476
%v478 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v479 = shufflevector <16 x float> %v478, <16 x float> %v478, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v480 = fmul contract <16 x float> %v477, %v479
%v481 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v480)
%v482 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v483 = shufflevector <16 x float> %v482, <16 x float> %v482, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v484 = fmul contract <16 x float> %v477, %v483
%v485 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v484)
%v486 = fcmp olt <16 x float> %v485, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v487 = select <16 x i1> %v486, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v485
%v488 = fcmp ogt <16 x float> %v487, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v489 = select <16 x i1> %v488, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v487
%v490 = fmul contract <16 x float> %v489, %v489
%v491 = fmul contract <16 x float> %v490, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v492 = fadd contract <16 x float> %v491, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v493 = fmul contract <16 x float> %v492, %v490
%v494 = fadd contract <16 x float> %v493, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v495 = fmul contract <16 x float> %v494, %v490
%v496 = fadd contract <16 x float> %v495, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v497 = fmul contract <16 x float> %v496, %v490
%v498 = fadd contract <16 x float> %v497, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v499 = fmul contract <16 x float> %v498, %v490
%v500 = fadd contract <16 x float> %v499, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v501 = fmul contract <16 x float> %v489, %v500
%v502 = fmul contract <16 x float> %v490, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v503 = fadd contract <16 x float> %v502, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v504 = fmul contract <16 x float> %v503, %v490
%v505 = fadd contract <16 x float> %v504, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v506 = fmul contract <16 x float> %v505, %v490
%v507 = fadd contract <16 x float> %v506, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v508 = fmul contract <16 x float> %v507, %v490
%v509 = fadd contract <16 x float> %v508, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v510 = fmul contract <16 x float> %v509, %v490
%v511 = fadd contract <16 x float> %v510, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v512 = fdiv <16 x float> %v501, %v511
%v513 = fcmp olt <16 x float> %v512, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v514 = select <16 x i1> %v513, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v512
%v515 = fcmp ogt <16 x float> %v514, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v516 = select <16 x i1> %v515, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v514
%v517 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v518 = shufflevector <16 x float> %v517, <16 x float> %v517, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v519 = fadd contract <16 x float> %v516, %v518
%v520 = fmul contract <16 x float> %v481, %v519
%v521 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v520)
%v522 = mul i64 %v351, 101
%v523 = add i64 %v522, %v474
%v524 = getelementptr float, ptr %tensor3, i64 %v523
store <16 x float> %v521, ptr %v524, align 1
br label %v468
v468:
%v525 = add i64 %v350, 1
store i64 %v525, ptr %v348, align 1
%v526 = icmp slt i64 %v525, 7
br i1 %v526, label %v349, label %v527, !llvm.loop !7
v527:
%v528 = add i64 %v45, 1
store i64 %v528, ptr %v43, align 1
%v529 = icmp slt i64 %v528, 4
br i1 %v529, label %v44, label %v530, !llvm.loop !8
v530:
call void @llvm.x86.tilerelease()
ret i32 0
}
@tiles = internal constant [64 x i8] [i8 1, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 16, i8 16, i8 16, i8 16, i8 16, i8 16, i8 16, i8 16, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0], align 64
declare void @llvm.x86.ldtilecfg(ptr)
declare void @llvm.x86.tilezero(i8)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare void @llvm.x86.tileloadd64(i8, ptr, i64)
declare void @llvm.x86.tdpbf16ps(i8, i8, i8)
declare void @llvm.x86.tilestored64(i8, ptr, i64)
declare <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float>)
declare <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float>)
declare void @llvm.x86.tilerelease()
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!4 = distinct !{!4, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!5 = distinct !{!5, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!6 = distinct !{!6, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!7 = distinct !{!7, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!8 = distinct !{!8, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
