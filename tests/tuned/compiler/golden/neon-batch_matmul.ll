define i32 @batch_matmul(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1, ptr noalias %tensor2) nounwind {
%v1 = alloca [16 x float], align 64
%v7 = alloca [1 x i64], align 64
%v19 = alloca [1 x i64], align 64
%v90 = alloca [1 x i64], align 64
%v102 = alloca [4 x float], align 64
%v103 = alloca [4 x float], align 64
%v104 = alloca [4 x float], align 64
%v105 = alloca [4 x float], align 64
%v107 = alloca [1 x i64], align 64
%v139 = alloca [1 x i64], align 64
%v207 = alloca [4 x float], align 64
%v208 = alloca [4 x float], align 64
%v209 = alloca [1 x i64], align 64
%v2 = add i64 %task, 1
%v3 = mul i64 %v2, 30
%v4 = udiv i64 %v3, 2
%v5 = mul i64 %task, 30
%v6 = udiv i64 %v5, 2
store i64 %v6, ptr %v7, align 1
%v8 = icmp slt i64 %v6, %v4
br i1 %v8, label %v9, label %v10
v9:
br label %v11
v11:
%v12 = load i64, ptr %v7, align 1
%v13 = urem i64 %v12, 1
%v14 = mul i64 %v13, 21
%v15 = icmp slt i64 %v14, 0
%v16 = select i1 %v15, i64 %v14, i64 0
%v17 = urem i64 %v12, 5
%v18 = udiv i64 %v12, 5
store i64 0, ptr %v19, align 1
br label %v20
v20:
%v21 = load i64, ptr %v19, align 1
%v22 = mul i64 %v21, 8
%v23 = getelementptr float, ptr %scratch, i64 %v22
store <8 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v23, align 1
%v24 = mul i64 %v17, 8
%v25 = urem i64 %v18, 3
%v26 = mul i64 %v25, 5180
%v27 = udiv i64 %v18, 3
%v28 = add i64 %v26, %v21
%v29 = mul i64 %v24, 140
%v30 = add i64 %v28, %v29
%v31 = getelementptr float, ptr %tensor1, i64 %v30
%v32 = load float, ptr %v31, align 1
%v33 = insertelement <4 x float> poison, float %v32, i32 0
%v34 = getelementptr float, ptr %v31, i64 140
%v35 = load float, ptr %v34, align 1
%v36 = insertelement <4 x float> %v33, float %v35, i32 1
%v37 = getelementptr float, ptr %v31, i64 280
%v38 = load float, ptr %v37, align 1
%v39 = insertelement <4 x float> %v36, float %v38, i32 2
%v40 = getelementptr float, ptr %v31, i64 420
%v41 = load float, ptr %v40, align 1
%v42 = insertelement <4 x float> %v39, float %v41, i32 3
%v43 = mul i64 %v21, 8
%v44 = getelementptr float, ptr %scratch, i64 %v43
store <4 x float> %v42, ptr %v44, align 1
%v45 = icmp slt i64 %v17, 4
br i1 %v45, label %v46, label %v47
v46:
%v48 = mul i64 %v17, 8
%v49 = add i64 %v48, 4
%v50 = urem i64 %v18, 3
%v51 = mul i64 %v50, 5180
%v52 = udiv i64 %v18, 3
%v53 = add i64 %v51, %v21
%v54 = mul i64 %v49, 140
%v55 = add i64 %v53, %v54
%v56 = getelementptr float, ptr %tensor1, i64 %v55
%v57 = load float, ptr %v56, align 1
%v58 = insertelement <4 x float> poison, float %v57, i32 0
%v59 = getelementptr float, ptr %v56, i64 140
%v60 = load float, ptr %v59, align 1
%v61 = insertelement <4 x float> %v58, float %v60, i32 1
%v62 = getelementptr float, ptr %v56, i64 280
%v63 = load float, ptr %v62, align 1
%v64 = insertelement <4 x float> %v61, float %v63, i32 2
%v65 = getelementptr float, ptr %v56, i64 420
%v66 = load float, ptr %v65, align 1
%v67 = insertelement <4 x float> %v64, float %v66, i32 3
%v68 = mul i64 %v21, 8
%v69 = add i64 %v68, 4
%v70 = getelementptr float, ptr %scratch, i64 %v69
store <4 x float> %v67, ptr %v70, align 1
br label %v47
v47:
%v71 = icmp sge i64 %v17, 4
br i1 %v71, label %v72, label %v73
v72:
%v74 = mul i64 %v17, 8
%v75 = add i64 %v74, 4
%v76 = urem i64 %v18, 3
%v77 = mul i64 %v76, 5180
%v78 = udiv i64 %v18, 3
%v79 = add i64 %v77, %v21
%v80 = mul i64 %v75, 140
%v81 = add i64 %v79, %v80
%v82 = getelementptr float, ptr %tensor1, i64 %v81
%v83 = load float, ptr %v82, align 1
%v84 = mul i64 %v21, 8
%v85 = add i64 %v84, 4
%v86 = getelementptr float, ptr %scratch, i64 %v85
store float %v83, ptr %v86, align 1
br label %v73
v73:
%v87 = add i64 %v21, 1
store i64 %v87, ptr %v19, align 1
%v88 = icmp slt i64 %v87, 140
br i1 %v88, label %v20, label %v89, !llvm.loop !0
v89:
store i64 0, ptr %v90, align 1
br label %v91
v91:
%v92 = load i64, ptr %v90, align 1
%v93 = mul i64 %v92, 2
%v94 = add i64 %v16, %v93
%v95 = mul i64 %v18, 2940
%v96 = mul i64 %v94, 140
%v97 = add i64 %v95, %v96
%v98 = getelementptr float, ptr %tensor0, i64 %v97
%v99 = getelementptr float, ptr %v1, i64 4
%v100 = getelementptr float, ptr %v1, i64 8
%v101 = getelementptr float, ptr %v1, i64 12
store <4 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v102, align 1
store <4 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v103, align 1
store <4 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v104, align 1
store <4 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v105, align 1
%v106 = getelementptr float, ptr %v98, i64 140
store i64 0, ptr %v107, align 1
br label %v108
v108:
%v109 = load i64, ptr %v107, align 1
%v110 = mul i64 %v109, 8
%v111 = mul i64 %v110, 4
%v112 = getelementptr i8, ptr %scratch, i64 %v111
%v113 = load <4 x float>, ptr %v112, align 1
%v114 = getelementptr i8, ptr %v112, i64 16
%v115 = load <4 x float>, ptr %v114, align 1
%v116 = getelementptr float, ptr %v98, i64 %v109
%v117 = load float, ptr %v116, align 1
%v118 = insertelement <4 x float> poison, float %v117, i32 0
%v119 = shufflevector <4 x float> %v118, <4 x float> %v118, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
%v120 = load <4 x float>, ptr %v102, align 1
%v121 = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %v119, <4 x float> %v113, <4 x float> %v120)
store <4 x float> %v121, ptr %v102, align 1
%v122 = load <4 x float>, ptr %v103, align 1
%v123 = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %v119, <4 x float> %v115, <4 x float> %v122)
store <4 x float> %v123, ptr %v103, align 1
%v124 = getelementptr float, ptr %v106, i64 %v109
%v125 = load float, ptr %v124, align 1
%v126 = insertelement <4 x float> poison, float %v125, i32 0
%v127 = shufflevector <4 x float> %v126, <4 x float> %v126, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
%v128 = load <4 x float>, ptr %v104, align 1
%v129 = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %v127, <4 x float> %v113, <4 x float> %v128)
store <4 x float> %v129, ptr %v104, align 1
%v130 = load <4 x float>, ptr %v105, align 1
%v131 = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %v127, <4 x float> %v115, <4 x float> %v130)
store <4 x float> %v131, ptr %v105, align 1
%v132 = add i64 %v109, 1
store i64 %v132, ptr %v107, align 1
%v133 = icmp slt i64 %v132, 140
br i1 %v133, label %v108, label %v134, !llvm.loop !1
v134:
%v135 = load <4 x float>, ptr %v102, align 1
store <4 x float> %v135, ptr %v1, align 1
%v136 = load <4 x float>, ptr %v103, align 1
store <4 x float> %v136, ptr %v99, align 1
%v137 = load <4 x float>, ptr %v104, align 1
store <4 x float> %v137, ptr %v100, align 1
%v138 = load <4 x float>, ptr %v105, align 1
store <4 x float> %v138, ptr %v101, align 1
store i64 0, ptr %v139, align 1
br label %v140
v140:
%v141 = load i64, ptr %v139, align 1
%v142 = mul i64 %v141, 8
%v143 = getelementptr float, ptr %v1, i64 %v142
%v144 = load <4 x float>, ptr %v143, align 1
%v145 = mul i64 %v18, 21
%v146 = add i64 %v145, %v16
%v147 = add i64 %v146, %v93
%v148 = add i64 %v147, %v141
%v149 = mul i64 %v17, 8
%v150 = insertelement <4 x float> poison, float 0x3fc0000000000000, i32 0
%v151 = shufflevector <4 x float> %v150, <4 x float> %v150, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
%v152 = fmul contract <4 x float> %v144, %v151
%v153 = call <4 x float> @llvm.arithmetic.fence.v4f32(<4 x float> %v152)
%v154 = mul i64 %v148, 37
%v155 = add i64 %v154, %v149
%v156 = getelementptr float, ptr %tensor2, i64 %v155
store <4 x float> %v153, ptr %v156, align 1
%v157 = icmp slt i64 %v17, 4
br i1 %v157, label %v158, label %v159
v158:
%v160 = mul i64 %v141, 8
%v161 = add i64 %v160, 4
%v162 = getelementptr float, ptr %v1, i64 %v161
%v163 = load <4 x float>, ptr %v162, align 1
%v164 = mul i64 %v18, 21
%v165 = add i64 %v164, %v16
%v166 = add i64 %v165, %v93
%v167 = add i64 %v166, %v141
%v168 = mul i64 %v17, 8
%v169 = add i64 %v168, 4
%v170 = insertelement <4 x float> poison, float 0x3fc0000000000000, i32 0
%v171 = shufflevector <4 x float> %v170, <4 x float> %v170, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
%v172 = fmul contract <4 x float> %v163, %v171
%v173 = call <4 x float> @llvm.arithmetic.fence.v4f32(<4 x float> %v172)
%v174 = mul i64 %v167, 37
%v175 = add i64 %v174, %v169
%v176 = getelementptr float, ptr %tensor2, i64 %v175
store <4 x float> %v173, ptr %v176, align 1
br label %v159
v159:
%v177 = icmp sge i64 %v17, 4
br i1 %v177, label %v178, label %v179
v178:
%v180 = mul i64 %v141, 8
%v181 = add i64 %v180, 4
%v182 = getelementptr float, ptr %v1, i64 %v181
%v183 = load float, ptr %v182, align 1
%v184 = mul i64 %v18, 21
%v185 = add i64 %v184, %v16
%v186 = add i64 %v185, %v93
%v187 = add i64 %v186, %v141
%v188 = mul i64 %v17, 8
%v189 = add i64 %v188, 4
%v190 = fmul contract float %v183, 0x3fc0000000000000
%v191 = call float @llvm.arithmetic.fence.f32(float %v190)
%v192 = mul i64 %v187, 37
%v193 = add i64 %v192, %v189
%v194 = getelementptr float, ptr %tensor2, i64 %v193
store float %v191, ptr %v194, align 1
br label %v179
v179:
%v195 = add i64 %v141, 1
store i64 %v195, ptr %v139, align 1
%v196 = icmp slt i64 %v195, 2
br i1 %v196, label %v140, label %v197, !llvm.loop !2
v197:
%v198 = add i64 %v92, 1
store i64 %v198, ptr %v90, align 1
%v199 = icmp slt i64 %v198, 10
br i1 %v199, label %v91, label %v200, !llvm.loop !3
v200:
%v201 = add i64 %v16, 20
%v202 = mul i64 %v18, 2940
%v203 = mul i64 %v201, 140
%v204 = add i64 %v202, %v203
%v205 = getelementptr float, ptr %tensor0, i64 %v204
%v206 = getelementptr float, ptr %v1, i64 4
store <4 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v207, align 1
store <4 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v208, align 1
store i64 0, ptr %v209, align 1
br label %v210
v210:
%v211 = load i64, ptr %v209, align 1
%v212 = mul i64 %v211, 8
%v213 = mul i64 %v212, 4
%v214 = getelementptr i8, ptr %scratch, i64 %v213
%v215 = load <4 x float>, ptr %v214, align 1
%v216 = getelementptr i8, ptr %v214, i64 16
%v217 = load <4 x float>, ptr %v216, align 1
%v218 = getelementptr float, ptr %v205, i64 %v211
%v219 = load float, ptr %v218, align 1
%v220 = insertelement <4 x float> poison, float %v219, i32 0
%v221 = shufflevector <4 x float> %v220, <4 x float> %v220, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
%v222 = load <4 x float>, ptr %v207, align 1
%v223 = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %v221, <4 x float> %v215, <4 x float> %v222)
store <4 x float> %v223, ptr %v207, align 1
%v224 = load <4 x float>, ptr %v208, align 1
%v225 = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %v221, <4 x float> %v217, <4 x float> %v224)
store <4 x float> %v225, ptr %v208, align 1
%v226 = add i64 %v211, 1
store i64 %v226, ptr %v209, align 1
%v227 = icmp slt i64 %v226, 140
br i1 %v227, label %v210, label %v228, !llvm.loop !4
v228:
%v229 = load <4 x float>, ptr %v207, align 1
store <4 x float> %v229, ptr %v1, align 1
%v230 = load <4 x float>, ptr %v208, align 1
store <4 x float> %v230, ptr %v206, align 1
%v231 = load <4 x float>, ptr %v1, align 1
%v232 = mul i64 %v18, 21
%v233 = add i64 %v232, %v16
%v234 = add i64 %v233, 20
%v235 = mul i64 %v17, 8
%v236 = insertelement <4 x float> poison, float 0x3fc0000000000000, i32 0
%v237 = shufflevector <4 x float> %v236, <4 x float> %v236, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
%v238 = fmul contract <4 x float> %v231, %v237
%v239 = call <4 x float> @llvm.arithmetic.fence.v4f32(<4 x float> %v238)
%v240 = mul i64 %v234, 37
%v241 = add i64 %v240, %v235
%v242 = getelementptr float, ptr %tensor2, i64 %v241
store <4 x float> %v239, ptr %v242, align 1
%v243 = icmp slt i64 %v17, 4
br i1 %v243, label %v244, label %v245
v244:
%v246 = getelementptr float, ptr %v1, i64 4
%v247 = load <4 x float>, ptr %v246, align 1
%v248 = mul i64 %v18, 21
%v249 = add i64 %v248, %v16
%v250 = add i64 %v249, 20
%v251 = mul i64 %v17, 8
%v252 = add i64 %v251, 4
%v253 = insertelement <4 x float> poison, float 0x3fc0000000000000, i32 0
%v254 = shufflevector <4 x float> %v253, <4 x float> %v253, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
%v255 = fmul contract <4 x float> %v247, %v254
%v256 = call <4 x float> @llvm.arithmetic.fence.v4f32(<4 x float> %v255)
%v257 = mul i64 %v250, 37
%v258 = add i64 %v257, %v252
%v259 = getelementptr float, ptr %tensor2, i64 %v258
store <4 x float> %v256, ptr %v259, align 1
br label %v245
v245:
%v260 = icmp sge i64 %v17, 4
br i1 %v260, label %v261, label %v262
v261:
%v263 = getelementptr float, ptr %v1, i64 4
%v264 = load float, ptr %v263, align 1
%v265 = mul i64 %v18, 21
%v266 = add i64 %v265, %v16
%v267 = add i64 %v266, 20
%v268 = mul i64 %v17, 8
%v269 = add i64 %v268, 4
%v270 = fmul contract float %v264, 0x3fc0000000000000
%v271 = call float @llvm.arithmetic.fence.f32(float %v270)
%v272 = mul i64 %v267, 37
%v273 = add i64 %v272, %v269
%v274 = getelementptr float, ptr %tensor2, i64 %v273
store float %v271, ptr %v274, align 1
br label %v262
v262:
%v275 = add i64 %v12, 1
store i64 %v275, ptr %v7, align 1
%v276 = icmp slt i64 %v275, %v4
br i1 %v276, label %v11, label %v277, !llvm.loop !5
v277:
br label %v10
v10:
ret i32 0
}
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>)
declare <4 x float> @llvm.arithmetic.fence.v4f32(<4 x float>)
declare float @llvm.arithmetic.fence.f32(float)
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!4 = distinct !{!4, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!5 = distinct !{!5, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
